"""Delivers events in the background, in batches.

An event that `add` took is in the spool, and stays there until it has a receipt. Whatever keeps it from getting one is
logged, and raised by both its `Pending` and the next `flush`.
"""

import json
import logging
import os
import threading
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path

from .api import Api, bearer, delay_after
from .credentials import Credential
from .errors import QueueFullError, RefusedError, UnavailableError, UndeliveredError, WhosentError
from .events import Event, Pending, Receipt
from .spool import Spool

MAX_BATCH_EVENTS = 500
MAX_BATCH_BYTES = 4 << 20
# The server hangs up on a larger request, which a client cannot tell from an outage.
MAX_EVENT_BYTES = 16 << 20
# Bounds the memory of a program that never flushes. The log has every cause.
MAX_CAUSES = 100
# Statuses that blame the content of a request, and not its credential or its address.
BAD_EVENT = (400, 403, 409, 413)

log = logging.getLogger("whosent")


@dataclass(eq=False)
class Entry:
    credential: Credential
    line: bytes
    file: Path
    future: Future[Receipt] = field(default_factory=Future)


class Outbox:
    def __init__(self, api: Api, spool: Spool, max_queued: int) -> None:
        self._api = api
        self._spool = spool
        self._max_queued = max_queued
        self._process = os.getpid()
        self._changed = threading.Condition()
        # An ordered set. An entry stays in it while it is being sent.
        self._entries: dict[Entry, None] = {}
        self._failed = 0
        self._causes: list[Exception] = []
        self._is_closed = False
        threading.Thread(target=self._run, name="whosent", daemon=True).start()

    def add(self, credential: Credential, event: Event) -> Pending:
        line = json.dumps(event, allow_nan=False).encode() + b"\n"
        if len(line) > MAX_EVENT_BYTES:
            raise ValueError("an event holds at most 16 MiB")
        if self._is_forked():
            raise WhosentError("a client does not survive a fork; make a new one in this process")
        with self._changed:
            if self._is_closed:
                raise WhosentError("the client is closed")
            if len(self._entries) >= self._max_queued:
                raise QueueFullError(f"{len(self._entries)} events are waiting for Whosent already")
            entry = Entry(credential, line, self._spool.add(credential.identity, line))
            self._entries[entry] = None
            self._changed.notify_all()
        return Pending(event["id"], entry.future)

    def recover(self, credential: Credential) -> None:
        """Queues what earlier processes left for this credential."""
        with self._changed:
            for file in self._spool.claim(credential.identity):
                try:
                    self._entries[Entry(credential, file.read_bytes(), file)] = None
                except FileNotFoundError:
                    continue  # Another process has delivered it.
            self._changed.notify_all()

    def flush(self, timeout: float | None) -> None:
        with self._changed:
            earlier = set(self._entries)
            self._changed.wait_for(lambda: earlier.isdisjoint(self._entries), timeout)
            waiting = len(earlier.intersection(self._entries))
            error = UndeliveredError(self._failed, waiting, self._causes)
            self._failed = 0
            self._causes = []
        if error.failed or error.waiting:
            raise error

    def close(self, timeout: float | None) -> None:
        if self._is_closed or self._is_forked():
            return
        try:
            self.flush(timeout)
        finally:
            with self._changed:
                self._is_closed = True
                self._fail(list(self._entries), WhosentError("the client was closed"), self._spool.queue)
                self._changed.notify_all()
            if unclaimed := self._spool.count_unclaimed():
                log.warning("%d events of other credentials still wait in %s", unclaimed, self._spool.queue)

    def _is_forked(self) -> bool:
        return os.getpid() != self._process

    def _run(self) -> None:
        failures = 0
        while batch := self._next_batch():
            try:
                self._deliver(batch)
                failures = 0
            except UnavailableError as error:
                if failures == 0:
                    log.warning("Events are kept and will be sent again: %s", error)
                with self._changed:
                    self._changed.wait_for(lambda: self._is_closed, delay_after(error, failures))
                failures += 1
            except Exception as error:  # noqa: BLE001 - the thread must outlive whatever a callback raises
                # The events are not at fault, so they stay in the queue's folder for a later process.
                self._fail(batch, error, self._spool.queue)

    def _next_batch(self) -> list[Entry]:
        """The oldest event, and those after it that have the same credential. Empty once the outbox is closed."""
        batch: list[Entry] = []
        size = 0
        with self._changed:
            self._changed.wait_for(lambda: self._entries or self._is_closed)
            for entry in self._entries:
                if batch and entry.credential is not batch[0].credential:
                    continue
                size += len(entry.line)
                if batch and (size > MAX_BATCH_BYTES or len(batch) == MAX_BATCH_EVENTS):
                    break
                batch.append(entry)
        return batch

    def _deliver(self, batch: list[Entry]) -> None:
        try:
            receipts = batch[0].credential.use(lambda token: self._post(token, batch))
        except RefusedError as error:
            if error.status not in BAD_EVENT:
                raise
            if len(batch) == 1:
                self._set_aside(batch[0], error)
                return
            # A request is stored whole or not at all, so halving it finds the bad events and saves the good ones.
            middle = len(batch) // 2
            self._deliver(batch[:middle])
            self._deliver(batch[middle:])
        else:
            self._succeed(batch, receipts)

    def _post(self, token: str, batch: list[Entry]) -> list[Receipt]:
        body = b"[" + b",".join(entry.line for entry in batch) + b"]"
        answer = self._api.request_once("POST", "/v1/events?signed=true", content=body, headers=bearer(token))
        receipts = answer.get("receipts", [])
        if len(receipts) != len(batch):
            # Only a file that a power cut emptied gets no receipt.
            raise RefusedError(400, "there is no receipt for each event")
        return [
            Receipt(
                id=one["id"],
                index=one["index"],
                duplicate=one["duplicate"],
                header=one["header"],
                signature=one["signature"],
                warnings=tuple(one.get("warnings", ())),
            )
            for one in receipts
        ]

    def _succeed(self, batch: list[Entry], receipts: list[Receipt]) -> None:
        try:
            self._spool.settle([entry.file for entry in batch], receipts)
        except OSError as error:
            log.error("Events were recorded, but their receipts could not be kept: %s", error)
        with self._changed:
            for entry, receipt in zip(batch, receipts, strict=True):
                for warning in receipt.warnings:
                    log.warning("Event %s was recorded with a warning: %s", receipt.id, warning)
                if entry in self._entries:
                    del self._entries[entry]
                    entry.future.set_result(receipt)
            self._changed.notify_all()

    def _set_aside(self, entry: Entry, error: RefusedError) -> None:
        try:
            self._spool.set_aside(entry.file)
        except OSError:
            self._fail([entry], error, entry.file)
        else:
            self._fail([entry], error, self._spool.refused / entry.file.name)

    def _fail(self, batch: list[Entry], error: Exception, kept_in: Path) -> None:
        with self._changed:
            failed = [entry for entry in batch if entry in self._entries]
            if not failed:
                return
            log.error("%d events were not recorded, and are kept in %s: %s", len(failed), kept_in, error)
            for entry in failed:
                del self._entries[entry]
                entry.future.set_exception(error)
            self._failed += len(failed)
            self._causes = [*self._causes, error][:MAX_CAUSES]
            self._changed.notify_all()
