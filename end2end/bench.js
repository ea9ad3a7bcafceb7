// The browser's rows of the benchmark: `node bench.js DIR`, where DIR is what `whosent bench --keep DIR` left.
import { createReadStream } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { chromium } from "@playwright/test";

import config from "./playwright.config.js";
import { Installation } from "./support/installation.js";
import { open, pinKey, verification } from "./support/steps.js";

/** As in the native baseline, a batch is of the same size whatever the verifier does. */
const BASELINE = { batches: 40, signaturesInEach: 256 };
const VERDICT = "Verified against your key";
const TIMEOUT_MS = 600_000;

const row = (work, measured, baseline = "", ratio = "") =>
  console.log(`| ${work} | ${measured} | ${baseline} | ${ratio} |`);

async function headOf(bundle) {
  for await (const line of createInterface({ input: createReadStream(bundle) })) return JSON.parse(line);
}

/** The bytes that the pages' WASM took on the wire. */
async function wasmTransferred(page, url) {
  await open(page, url);
  const isIt = ({ name }) => /(whosent_pages_bg|split_\w+)\.wasm$/.test(name);
  const loaded = await page.evaluate(() => performance.getEntriesByType("resource").map((entry) => entry.toJSON()));
  return loaded.filter(isIt).reduce((sum, { transferSize }) => sum + transferSize, 0);
}

/** What a first visit to a page of each chunk fetches, the smallest first. */
async function wasmOfEachChunk(page) {
  const main = await page.locator("link[href$='whosent_pages_bg.wasm']").evaluate((link) => link.href);
  const sizeOf = async (file) => {
    const answer = await page.request.head(new URL(file, main).href, { headers: { "accept-encoding": "br" } });
    return Number(answer.headers()["content-length"]);
  };
  const loader = await (await page.request.get(new URL("__wasm_split.js", main).href)).text();
  const chunks = [...loader.matchAll(/split_(\w+)\.wasm/g)];
  const sizes = await Promise.all(
    chunks.map(async ([file, name]) => [name, (await sizeOf(main)) + (await sizeOf(file))]),
  );
  return sizes.sort((one, other) => one[1] - other[1]);
}

/**
 * Runs in the page. It keeps the file that is dropped, the time until the first frame that has the verdict, and the
 * longest time for which no frame was drawn. Playwright looks only twice a second.
 */
function watchPage(verdict) {
  const keep = (event) => Object.assign(window, { dropped: event.target.files[0], began: performance.now() });
  addEventListener("change", keep, { capture: true });
  const watch = (before) =>
    requestAnimationFrame((now) => {
      window.longestPause = Math.max(window.longestPause ?? 0, now - before);
      if (document.body.textContent.includes(verdict)) window.took = performance.now() - window.began;
      else watch(now);
    });
  watch(performance.now());
}

/** Runs in the page. Signatures in a second, on one thread, of batches that were cut beforehand. */
async function bareRate([module, wanted]) {
  const { default: init, Verifier, checkBatch } = await import(module);
  await init();
  const [verifier, reader, batches] = [new Verifier("{}"), window.dropped.stream().getReader(), []];
  // A batch is its number and its key, and then for each record an index, a signature, a length and a message.
  const [START, BEFORE_LENGTH, LENGTH] = [8 + 32, 8 + 64, 8];
  const cutToSize = (batch) => {
    const view = new DataView(batch.buffer, batch.byteOffset);
    let end = START;
    for (let count = 0; count < wanted.signaturesInEach; count++) {
      end += BEFORE_LENGTH + LENGTH + view.getUint32(end + BEFORE_LENGTH, true);
    }
    return batch.slice(0, end);
  };
  for (let piece = await reader.read(); !piece.done && batches.length < wanted.batches; piece = await reader.read()) {
    verifier.feed(piece.value);
    for (let batch = verifier.takeBatch(); batch; batch = verifier.takeBatch()) batches.push(cutToSize(batch));
  }
  const pass = () => {
    const start = performance.now();
    batches.forEach((batch) => checkBatch(batch));
    return (batches.length * wanted.signaturesInEach) / ((performance.now() - start) / 1000);
  };
  // The first pass runs on code that is not optimised yet.
  return Math.max(pass(), pass());
}

const bundle = join(process.argv[2], "bundle.jsonl");
const { key, run } = await headOf(bundle);
const [installation, browser] = [new Installation(), await chromium.launch(config.use.launchOptions)];
try {
  await installation.serve();
  const [page, url] = [await browser.newPage({ bypassCSP: true }), `${installation.address}/verify`];
  row("The pages' WASM, first load", `${await wasmTransferred(page, url)} bytes`);
  row("The same, second load", `${await wasmTransferred(page, url)} bytes`);
  for (const [chunk, bytes] of await wasmOfEachChunk(page)) row(`A first load of ${chunk}`, `${bytes} bytes`);

  await pinKey(page, key);
  await page.evaluate(watchPage, VERDICT);
  const worker = page.waitForEvent("worker");
  await page.getByLabel("Drop a bundle").setInputFiles(bundle);
  await verification(page).getByText(VERDICT).waitFor({ timeout: TIMEOUT_MS });
  const took = await (await page.waitForFunction(() => window.took)).jsonValue();
  const rate = (run.last - run.first + 1) / (took / 1000);
  const pause = await page.evaluate(() => window.longestPause);
  const bare = await page.evaluate(bareRate, [new URL("whosent_verifier.js", (await worker).url()).href, BASELINE]);
  row("Verifying in Chromium", `${rate.toFixed(0)}/s`, `${bare.toFixed(0)}/s`, (rate / bare).toFixed(2));
  row("The longest pause between its frames", `${pause.toFixed(0)} ms`);
} finally {
  await browser.close();
  await installation.remove();
}
