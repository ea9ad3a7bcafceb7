// Checks batches of record signatures for verify-worker.js, and answers them in order.
import init, { checkBatch } from "./whosent_verifier.js";

const ready = init();

/** @param {MessageEvent<Uint8Array>} message */
self.onmessage = async ({ data }) => {
  try {
    await ready;
    self.postMessage({ checked: checkBatch(data) });
  } catch (error) {
    self.postMessage({ error: String(error) });
  }
};
