// Runs the example tool servers, and the Python client.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { BINARY, PYTHON_WITH_SDKS } from "./installation.js";

const ROOT = join(import.meta.dirname, "../..");

const COMMANDS = {
  rust: () => [join(dirname(BINARY), "examples/tool_server")],
  python: () => [PYTHON_WITH_SDKS, join(ROOT, "examples/python/tool_server.py")],
  asking: () => [PYTHON_WITH_SDKS, join(import.meta.dirname, "asking_server.py")],
  resumable: () => [...COMMANDS.asking(), "resumable"],
  // Node 20 runs no TypeScript. Code given to --eval finds its imports from the working folder.
  async typescript() {
    const { default: ts } = await import("typescript");
    const source = readFileSync(join(ROOT, "examples/typescript/tool-server.ts"), "utf8");
    const code = ts.transpile(source, { module: ts.ModuleKind.ES2022, target: ts.ScriptTarget.ES2022 });
    return [process.execPath, "--input-type=module", "--eval", code];
  },
};

export async function startExample(language, issuer) {
  const [program, ...words] = await COMMANDS[language]();
  const keys = await (await fetch(`${issuer}/oauth/jwks`)).text();
  const server = spawn(program, words, {
    cwd: import.meta.dirname,
    env: { WHOSENT_ISSUER: issuer, WHOSENT_JWKS: keys, PORT: "0" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  await once(server, "spawn");
  const stop = async () => {
    if (server.kill("SIGKILL")) await once(server, "exit");
  };
  for await (const url of createInterface({ input: server.stdout })) return { url, stop };
  throw new Error(`the ${language} example did not start`);
}

/** Returns `{revision, result}`, or `{revision, error}` for a call that is refused. Throws if it cannot connect. */
export async function callWithModernClient(url, token, tool, input = {}, form = {}) {
  const words = [join(import.meta.dirname, "modern_client.py"), url, tool, JSON.stringify(input), JSON.stringify(form)];
  const { stdout } = await promisify(execFile)(PYTHON_WITH_SDKS, words, { env: { MCP_TOKEN: token } });
  return JSON.parse(stdout);
}

/** The command of one of the MCP project's own servers, such as `filesystem`. */
export function referenceServer(name) {
  return [
    process.execPath,
    join(import.meta.dirname, `../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`),
  ];
}
