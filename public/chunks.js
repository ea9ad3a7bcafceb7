// The splitter puts code that several chunks share into hundreds of small modules. The build packs all that one chunk
// needs into one file, as the custom sections of an empty module, and has the splitter's loader use this `fetch`.

const WASM = { headers: { "content-type": "application/wasm" } };

/** @type {{name: string, resolve: (answer: Promise<Response>) => void}[]} */
const asked = [];

/**
 * The loader asks at once for all the modules that a chunk lacks, and for the chunk's own module last.
 * @param {URL} url
 * @returns {Promise<Response>}
 */
export function fetch(url) {
  const name = url.pathname.slice(url.pathname.lastIndexOf("/") + 1);
  /** @type {Promise<Response>} */
  const answer = new Promise((resolve) => asked.push({ name, resolve }));
  if (name.startsWith("split_")) {
    const file = WebAssembly.compileStreaming(globalThis.fetch(url));
    for (const one of asked.splice(0)) {
      one.resolve(file.then((packed) => new Response(WebAssembly.Module.customSections(packed, one.name)[0], WASM)));
    }
  }
  return answer;
}
