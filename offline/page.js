// The offline page. server/src/offline.rs puts this, the bindings and the WASM into page.html.
import init, { Verifier, checkBatch, findings, verifyPack, verifyToken } from "./whosent_verifier.js";

/**
 * @typedef {object} Verdict
 * @property {"passed" | "failed" | "incomplete"} status
 * @property {{check: string, index: number | null, message: string}[]} failures
 * @property {string[]} not_checked
 */

const HEADLINES = {
  passed: ["good", "Passed under your key"],
  failed: ["bad", "Verification failed"],
  incomplete: ["warn", "Nothing failed, but not everything was checked"],
};
const MAX_SIDE_FILE_BYTES = 4 << 20;
const MAX_PACK_BYTES = 1 << 30;
const DRAW_EVERY_MS = 100;

const wasm = atob(document.getElementById("wasm")?.textContent ?? "");
const ready = init({ module_or_path: Uint8Array.from(wasm, (letter) => letter.charCodeAt(0)) });

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children Strings stay text.
 */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/**
 * @param {string} kind
 * @param {string} title
 */
const banner = (kind, title, detail = "") =>
  element("div", `verdict ${kind}`, element("div", "", element("strong", "", title), element("p", "", detail)));

/**
 * @param {string} title
 * @param {string[]} lines
 */
const list = (title, lines) =>
  lines.length
    ? [element("h3", "", title), element("ul", "plain", ...lines.map((line) => element("li", "", line)))]
    : [];

/** @param {string[][]} pairs */
const facts = (pairs) =>
  element("dl", "facts", ...pairs.flatMap(([label, text]) => [element("dt", "", label), element("dd", "", text)]));

/**
 * @param {FormData} form
 * @param {string} name
 */
const files = (form, name) => form.getAll(name).flatMap((file) => (file instanceof File && file.name ? [file] : []));

/**
 * @param {FormData} form
 * @param {string} name
 */
const typed = (form, name) => String(form.get(name)).trim() || undefined;

/** @param {File} file */
function textOf(file) {
  if (file.size > MAX_SIDE_FILE_BYTES) throw new Error(`${file.name} is larger than 4 MiB`);
  return file.text();
}

/**
 * Puts each JWK Set in the place where the trust set names its file.
 * @param {File[]} chosen
 */
async function trustSet(chosen) {
  if (chosen.length === 0) return undefined;
  const read = new Map();
  for (const file of chosen) read.set(file.name, JSON.parse(await textOf(file)));
  const sets = [...read.values()].filter((content) => !Array.isArray(content.keys));
  if (sets.length !== 1) throw new Error("choose one trust set, and the JWK Sets that it names");
  const issuers = Object.entries(sets[0]).map(([issuer, listed]) => {
    const entry = typeof listed === "string" ? { jwks: listed } : listed;
    const jwks = read.get(String(entry.jwks).split(/[\\/]/).at(-1));
    if (!jwks) throw new Error(`choose ${entry.jwks} too, which the trust set names`);
    return [issuer, { ...entry, jwks }];
  });
  return JSON.stringify(Object.fromEntries(issuers));
}

/** @param {FormData} form */
async function given(form) {
  const texts = (/** @type {string} */ name) => Promise.all(files(form, name).map(textOf));
  const hours = typed(form, "hours");
  return JSON.stringify({
    key: typed(form, "key"),
    kept: await texts("kept"),
    policy: (await texts("policy"))[0],
    cosignedSince: hours && new Date(Date.now() - Number(hours) * 3_600_000).toISOString(),
    issuers: await trustSet(files(form, "issuers")),
    rekorRoot: (await texts("rekor"))[0],
    tsaRoots: (await texts("roots")).join("\n") || undefined,
    acceptSelection: form.has("selection"),
  });
}

/**
 * @param {File} file
 * @param {string} known
 */
async function readPack(file, known) {
  if (file.size > MAX_PACK_BYTES) throw new Error("a pack of over 1 GiB needs the command whosent verify");
  return verifyPack(new Uint8Array(await file.arrayBuffer()), known);
}

/**
 * @param {File} file
 * @param {string} known
 * @param {(text: string) => void} report
 */
async function readBundle(file, known, report) {
  const [verifier, reader] = [new Verifier(known), file.stream().getReader()];
  let drawn = performance.now();
  for (let piece = await reader.read(); !piece.done && verifier.feed(piece.value); piece = await reader.read()) {
    for (let batch = verifier.takeBatch(); batch; batch = verifier.takeBatch()) {
      verifier.settle(checkBatch(batch));
      if (performance.now() - drawn < DRAW_EVERY_MS) continue;
      report(`${JSON.parse(verifier.progress()).join(" of ")} records`);
      await new Promise((resume) => setTimeout(resume));
      drawn = performance.now();
    }
  }
  await reader.cancel();
  return verifier.finish();
}

/**
 * @param {FormData} form
 * @param {(text: string) => void} report
 */
async function verifyFile(form, report) {
  const [[file], known] = [files(form, "bundle"), await given(form)];
  const isPack = (await file.slice(0, 2).text()) === "PK";
  const text = await (isPack ? readPack(file, known) : readBundle(file, known, report));
  /** @type {Verdict} */
  const verdict = JSON.parse(text);
  const failures = verdict.failures.map(
    ({ check, index, message }) => `${check}: ${index === null ? "" : `record ${index}: `}${message}`,
  );
  const [kind, title] = HEADLINES[verdict.status];
  return [
    banner(kind, title, file.name),
    ...list("Failed", failures),
    ...list("Not checked", verdict.not_checked),
    facts(JSON.parse(findings(text))),
  ];
}

/** @param {FormData} form */
async function walkToken(form) {
  const at = typed(form, "at") ?? new Date().toISOString();
  const issuers = (await trustSet(files(form, "issuers"))) ?? "{}";
  const chain = JSON.parse(verifyToken(typed(form, "token") ?? "", issuers, typed(form, "audience") ?? "", at));
  if (!chain.ok) return [banner("bad", `Refused: ${chain.error}`, chain.detail)];
  return [
    banner("good", "Passed", `As of ${at}`),
    facts([
      ["Person", chain.person ?? "none"],
      ["Agents", chain.agents.join(" → ")],
      ["Issuers", chain.issuers.join(" → ")],
    ]),
    ...list("Warnings", chain.warnings),
  ];
}

/**
 * A result stands only while the form is as it was submitted.
 * @param {string} id
 * @param {(form: FormData, report: (text: string) => void) => Promise<Node[]>} check
 */
function answer(id, check) {
  const form = /** @type {HTMLFormElement} */ (document.getElementById(id));
  const result = /** @type {HTMLElement} */ (document.getElementById(`${id}-result`));
  const blank = [...result.childNodes];
  let changes = 0;
  form.addEventListener("input", () => {
    changes += 1;
    result.replaceChildren(...blank);
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const submitted = ++changes;
    const show = (/** @type {Node[]} */ nodes) => submitted === changes && result.replaceChildren(...nodes);
    const report = (/** @type {string} */ text) => show([banner("pending", "Checking…", text)]);
    report("");
    try {
      await ready;
      show(await check(new FormData(form), report));
    } catch (error) {
      show([banner("warn", "Not checked", error instanceof Error ? error.message : String(error))]);
    }
  });
}

answer("bundle", verifyFile);
answer("token", walkToken);
