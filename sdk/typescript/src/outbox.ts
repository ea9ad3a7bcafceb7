// Delivers events in the background, in batches.
//
// An event that `add` took is in the spool, and stays there until it has a receipt. Whatever keeps it from getting one
// is logged, and rejects both its `Pending` and the next `flush`.
import { readFileSync } from "node:fs";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { type Api, bearer, delayAfter } from "./api.js";
import type { Credential } from "./credentials.js";
import { QueueFullError, RefusedError, UnavailableError, UndeliveredError, WhosentError } from "./errors.js";
import type { Event, Pending, Receipt } from "./events.js";
import type { Spool } from "./spool.js";
import { settlesWithin } from "./timeout.js";

const MAX_BATCH_EVENTS = 500;
const MAX_BATCH_BYTES = 4 << 20;
/** The server hangs up on a larger request, which a client cannot tell from an outage. */
const MAX_EVENT_BYTES = 16 << 20;
/** Bounds the memory of a program that never flushes. The log has every cause. */
const MAX_CAUSES = 100;
/** Statuses that blame the content of a request, and not its credential or its address. */
const BAD_EVENT = [400, 403, 409, 413];

export type Log = (message: string) => void;
type Batch = [Entry, ...Entry[]];

class Entry {
  resolve!: (receipt: Receipt) => void;
  reject!: (cause: unknown) => void;
  readonly receipt = new Promise<Receipt>((resolve, reject) => Object.assign(this, { resolve, reject }));

  constructor(
    readonly credential: Credential,
    readonly line: Buffer,
    readonly file: string,
  ) {
    // Nobody has to wait for a receipt, since a failure is also logged.
    this.receipt.catch(() => {});
  }
}

export class Outbox {
  readonly #api: Api;
  readonly #spool: Spool;
  readonly #maxQueued: number;
  readonly #log: Log;
  /** In order of arrival. An entry stays here while it is being sent. */
  readonly #entries = new Set<Entry>();
  #failed = 0;
  #causes: unknown[] = [];
  #isRunning = false;
  #isClosed = false;

  constructor(api: Api, spool: Spool, maxQueued: number, log: Log) {
    this.#api = api;
    this.#spool = spool;
    this.#maxQueued = maxQueued;
    this.#log = log;
  }

  get size(): number {
    return this.#entries.size;
  }

  add(credential: Credential, event: Event): Pending {
    const line = Buffer.from(`${JSON.stringify(event)}\n`);
    if (line.length > MAX_EVENT_BYTES) throw new RangeError("an event holds at most 16 MiB");
    if (this.#isClosed) throw new WhosentError("the client is closed");
    if (this.size >= this.#maxQueued) throw new QueueFullError(`${this.size} events are waiting for Whosent already`);
    const entry = new Entry(credential, line, this.#spool.add(credential.identity, line));
    this.#enqueue(entry);
    return {
      id: event.id,
      async receipt(timeoutMs = Infinity) {
        if (await settlesWithin(entry.receipt, timeoutMs)) return entry.receipt;
        throw new DOMException("the event has no receipt yet", "TimeoutError");
      },
    };
  }

  /** Queues what earlier processes left for this credential. */
  recover(credential: Credential): void {
    for (const file of this.#spool.claim(credential.identity)) {
      try {
        this.#enqueue(new Entry(credential, readFileSync(file), file));
      } catch (error) {
        // If the file is gone, another process has delivered it.
        if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
      }
    }
  }

  async flush(timeoutMs: number): Promise<void> {
    const earlier = [...this.#entries];
    await settlesWithin(Promise.allSettled(earlier.map((entry) => entry.receipt)), timeoutMs);
    const waiting = earlier.filter((entry) => this.#entries.has(entry)).length;
    const error = new UndeliveredError(this.#failed, waiting, this.#causes);
    this.#failed = 0;
    this.#causes = [];
    if (error.failed || error.waiting) throw error;
  }

  /** Gives up what is still queued. It is synchronous, so that it can run as the process exits. */
  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#fail([...this.#entries], new WhosentError("the client was closed"), this.#spool.queue);
    const unclaimed = this.#spool.countUnclaimed();
    if (unclaimed) this.#log(`${unclaimed} events of other credentials still wait in ${this.#spool.queue}`);
  }

  #enqueue(entry: Entry): void {
    this.#entries.add(entry);
    if (!this.#isRunning) void this.#run();
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    // The events of one turn go into one batch.
    await nextTurn();
    let failures = 0;
    for (let batch = this.#nextBatch(); batch; batch = this.#nextBatch()) {
      try {
        await this.#deliver(batch);
        failures = 0;
      } catch (error) {
        if (error instanceof UnavailableError) {
          if (failures === 0) this.#log(`Events are kept and will be sent again: ${error.message}`);
          // An outage must not keep the process from ending.
          await sleep(delayAfter(error, failures++), undefined, { ref: false });
        } else {
          // The events are not at fault, so they stay in the queue's folder for a later process.
          this.#fail(batch, error, this.#spool.queue);
        }
      }
    }
    this.#isRunning = false;
  }

  /** The oldest event, and those after it that have the same credential. */
  #nextBatch(): Batch | undefined {
    const [oldest, ...others] = this.#entries;
    if (!oldest) return undefined;
    const batch: Batch = [oldest];
    let size = oldest.line.length;
    for (const entry of others.filter(({ credential }) => credential === oldest.credential)) {
      size += entry.line.length;
      if (size > MAX_BATCH_BYTES || batch.length === MAX_BATCH_EVENTS) break;
      batch.push(entry);
    }
    return batch;
  }

  async #deliver(batch: Batch): Promise<void> {
    const [first] = batch;
    try {
      this.#succeed(batch, await first.credential.use((token) => this.#post(token, batch)));
    } catch (error) {
      if (!(error instanceof RefusedError && BAD_EVENT.includes(error.status))) throw error;
      if (batch.length === 1) return this.#fail(batch, error, this.#spool.setAside(first.file));
      // A request is stored whole or not at all, so halving it finds the bad events and saves the good ones.
      const middle = batch.length >> 1;
      await this.#deliver(batch.slice(0, middle) as Batch);
      await this.#deliver(batch.slice(middle) as Batch);
    }
  }

  async #post(token: string, batch: Batch): Promise<Receipt[]> {
    const request = { method: "POST", headers: bearer(token), body: `[${batch.map(({ line }) => line).join()}]` };
    const { receipts } = await this.#api.requestOnce<{ receipts?: Receipt[] }>("/v1/events?signed=true", request);
    // Only a file that a power cut emptied gets no receipt.
    if (receipts?.length !== batch.length) throw new RefusedError(400, "there is no receipt for each event");
    return receipts.map((receipt) => ({ ...receipt, warnings: receipt.warnings ?? [] }));
  }

  #succeed(batch: Batch, receipts: Receipt[]): void {
    const files = batch.map(({ file }) => file);
    try {
      this.#spool.settle(files, receipts);
    } catch (error) {
      this.#log(`Events were recorded, but their receipts could not be kept: ${String(error)}`);
    }
    for (const [at, entry] of batch.entries()) {
      const receipt = receipts[at] as Receipt;
      for (const warning of receipt.warnings) this.#log(`Event ${receipt.id} was recorded with a warning: ${warning}`);
      this.#entries.delete(entry);
      entry.resolve(receipt);
    }
  }

  #fail(batch: readonly Entry[], error: unknown, keptIn: string): void {
    const failed = batch.filter((entry) => this.#entries.has(entry));
    if (failed.length === 0) return;
    this.#log(`${failed.length} events were not recorded, and are kept in ${keptIn}: ${String(error)}`);
    for (const entry of failed) {
      this.#entries.delete(entry);
      entry.reject(error);
    }
    this.#failed += failed.length;
    if (this.#causes.length < MAX_CAUSES) this.#causes.push(error);
  }
}
