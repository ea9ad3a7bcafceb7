// Verifies one bundle off the page's thread. It answers with JSON text: progress, then a verdict or an error.
import init, { Verifier, verifyPack } from "./whosent_verifier.js";

/**
 * @typedef {object} Job
 * @property {File} [file] Read here, and sent nowhere.
 * @property {string} [text]
 * @property {string} [url]
 * @property {number} [timeoutMs] For the whole answer from that URL.
 * @property {string} given What the reader knows apart from the bundle, as JSON.
 */

const MAX_PACK_BYTES = 1 << 30;
const MAX_WORKERS = 8;
/** Enough to keep a worker busy while the next piece of the file is read, and few enough to keep memory flat. */
const BATCHES_PER_WORKER = 2;
const PROGRESS_EVERY_MS = 100;

class SignatureWorker {
  /** @type {{resolve: (checked: string) => void, reject: (error: Error) => void}[]} */
  #waiting = [];
  #worker = new Worker(new URL("./signature-worker.js", import.meta.url), { type: "module" });

  constructor() {
    /** @param {MessageEvent<{checked: string} | {error: string}>} message */
    this.#worker.onmessage = ({ data }) => {
      const next = this.#waiting.shift();
      if ("checked" in data) next?.resolve(data.checked);
      else next?.reject(new Error(data.error));
    };
    this.#worker.onerror = () => this.#waiting.shift()?.reject(new Error("a worker could not be started"));
  }

  /**
   * @param {Uint8Array} batch
   * @returns {Promise<string>}
   */
  check(batch) {
    this.#worker.postMessage(batch, [batch.buffer]);
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }
}

/**
 * @param {Job} job
 * @returns {Promise<ReadableStream<Uint8Array>>}
 */
async function open({ file, text, url, timeoutMs }) {
  if (url === undefined) return (file ?? new Blob([text ?? ""])).stream();
  const response = await fetch(url, { signal: timeoutMs === undefined ? null : AbortSignal.timeout(timeoutMs) });
  if (!response.ok || !response.body) {
    const problem = await response.json().catch(() => ({}));
    throw new Error(problem.detail ?? `the server answered ${response.status}`);
  }
  return response.body;
}

/**
 * @param {Job} job
 * @returns {Promise<string>}
 */
async function verify(job) {
  await init();
  if (job.file && (await job.file.slice(0, 2).text()) === "PK") {
    if (job.file.size > MAX_PACK_BYTES) throw new Error("a pack of over 1 GiB needs the command whosent verify");
    return verifyPack(new Uint8Array(await job.file.arrayBuffer()), job.given);
  }
  const verifier = new Verifier(job.given);
  const reader = (await open(job)).getReader();
  const workerCount = Math.min(navigator.hardwareConcurrency, MAX_WORKERS);
  /** @type {SignatureWorker[]} */
  const workers = [];
  /** @type {Promise<string>[]} */
  const unsettled = [];
  /** @param {number} left */
  const settleDownTo = async (left) => {
    for (const checked of unsettled.splice(0, unsettled.length - left)) verifier.settle(await checked);
  };
  let sent = 0;
  let reported = 0;
  for (let piece = await reader.read(); !piece.done && verifier.feed(piece.value); piece = await reader.read()) {
    for (let batch = verifier.takeBatch(); batch; batch = verifier.takeBatch()) {
      unsettled.push((workers[sent++ % workerCount] ??= new SignatureWorker()).check(batch));
      await settleDownTo(workerCount * BATCHES_PER_WORKER);
    }
    if (performance.now() - reported > PROGRESS_EVERY_MS) {
      reported = performance.now();
      self.postMessage(`{"progress":${verifier.progress()}}`);
    }
  }
  await reader.cancel();
  await settleDownTo(0);
  return verifier.finish();
}

/** @param {MessageEvent<Job>} message */
self.onmessage = async ({ data }) => {
  try {
    self.postMessage(`{"verdict":${await verify(data)}}`);
  } catch (error) {
    self.postMessage(JSON.stringify({ error: error instanceof Error ? error.message : String(error) }));
  }
};
