// Keeps each event in a file until its receipt is kept, so that the event outlives its process.
//
// A file in `queue` is named `IDENTITY-TIME-NUMBER-RANDOM.json`, where the identity is that of its credential. Processes
// may share a folder: if two send the same file, Whosent stores the event once.
import { randomBytes } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import type { Receipt } from "./events.js";

export class Spool {
  readonly queue: string;
  readonly #refused: string;
  readonly #receipts: string;
  #leftovers: string[];
  #number = 0;

  constructor(folder: string) {
    this.queue = join(folder, "queue");
    this.#refused = join(folder, "refused");
    this.#receipts = join(folder, "receipts");
    // Events are not masked until they reach Whosent.
    for (const one of [this.queue, this.#refused, this.#receipts]) mkdirSync(one, { mode: 0o700, recursive: true });
    this.#leftovers = readdirSync(this.queue).filter((name) => name.endsWith(".json"));
    this.#leftovers.sort();
  }

  /** It is synchronous, since the process may exit on the caller's next line. */
  add(identity: string, line: Buffer): string {
    const number = String(this.#number++).padStart(12, "0");
    const path = join(this.queue, `${identity}-${Date.now()}-${number}-${randomBytes(4).toString("hex")}`);
    writeFileSync(`${path}.partial`, line);
    renameSync(`${path}.partial`, `${path}.json`);
    return `${path}.json`;
  }

  /** The files that earlier processes left for this credential, the oldest first. */
  claim(identity: string): string[] {
    const claimed = this.#leftovers.filter((name) => name.startsWith(identity));
    this.#leftovers = this.#leftovers.filter((name) => !name.startsWith(identity));
    return claimed.map((name) => join(this.queue, name));
  }

  countUnclaimed(): number {
    return this.#leftovers.filter((name) => existsSync(join(this.queue, name))).length;
  }

  settle(files: readonly string[], receipts: readonly Receipt[]): void {
    const today = new Date().toISOString().slice(0, 10);
    const lines = receipts.map((receipt) => `${JSON.stringify(receipt)}\n`);
    appendFileSync(join(this.#receipts, `${today}.jsonl`), lines.join(""));
    for (const file of files) rmSync(file, { force: true });
  }

  /** Returns where the file is now. */
  setAside(file: string): string {
    const refused = join(this.#refused, basename(file));
    try {
      renameSync(file, refused);
      return refused;
    } catch {
      return file;
    }
  }
}

export function defaultFolder(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), ".local/state"), "whosent/sdk");
}
