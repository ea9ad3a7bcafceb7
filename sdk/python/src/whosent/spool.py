"""Keeps each event in a file until its receipt is kept, so that the event outlives its process.

A file in `queue` is named `IDENTITY-TIME-NUMBER-RANDOM.json`, where the identity is that of its credential. Processes
may share a folder: if two send the same file, Whosent stores the event once.
"""

import itertools
import json
import os
import secrets
import time
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from .events import Receipt


class Spool:
    def __init__(self, folder: Path) -> None:
        self.queue = folder / "queue"
        self.refused = folder / "refused"
        self._receipts = folder / "receipts"
        for one in (self.queue, self.refused, self._receipts):
            # Events are not masked until they reach Whosent.
            one.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._numbers = itertools.count()
        self._leftovers: dict[str, list[Path]] = {}
        for file in sorted(self.queue.glob("*.json")):
            self._leftovers.setdefault(file.name.partition("-")[0], []).append(file)

    def add(self, identity: str, line: bytes) -> Path:
        name = f"{identity}-{time.time_ns() // 1_000_000}-{next(self._numbers):012}-{secrets.token_hex(4)}"
        partial = self.queue / f"{name}.partial"
        partial.write_bytes(line)
        return partial.rename(partial.with_suffix(".json"))

    def claim(self, identity: str) -> list[Path]:
        """The files that earlier processes left for this credential, the oldest first."""
        return self._leftovers.pop(identity, [])

    def count_unclaimed(self) -> int:
        return sum(file.exists() for files in self._leftovers.values() for file in files)

    def settle(self, files: Sequence[Path], receipts: Sequence[Receipt]) -> None:
        lines = "".join(json.dumps(asdict(receipt)) + "\n" for receipt in receipts)
        # One unbuffered write, so that the lines of several processes do not mix.
        with (self._receipts / f"{datetime.now(UTC).date()}.jsonl").open("ab", buffering=0) as kept:
            kept.write(lines.encode())
        for file in files:
            file.unlink(missing_ok=True)

    def set_aside(self, file: Path) -> None:
        file.rename(self.refused / file.name)


def default_folder() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "whosent/sdk"
