// Runs the example tool servers, and the Python client.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { BINARY, PYTHON_WITH_SDKS } from "./installation.js";

const ROOT = join(import.meta.dirname, "../..");

/** Lets Python import the SDK from its source, which is not installed among the tests' packages. */
export const PYTHON_SDK = { PYTHONPATH: join(ROOT, "sdk/python/src"), PYTHONDONTWRITEBYTECODE: "1" };
const TYPESCRIPT_SDK = pathToFileURL(join(ROOT, "sdk/typescript/dist/index.js"));

const COMMANDS = {
  rust: () => [join(dirname(BINARY), "examples/tool_server")],
  python: () => [PYTHON_WITH_SDKS, join(ROOT, "examples/python/tool_server.py")],
  asking: () => [PYTHON_WITH_SDKS, join(import.meta.dirname, "asking_server.py")],
  resumable: () => [...COMMANDS.asking(), "resumable"],
  typescript: () => typescriptCommand(readFileSync(join(ROOT, "examples/typescript/tool-server.ts"), "utf8")),
};

/** Node 20 runs no TypeScript. Code given to --eval finds its other imports from the working folder. */
export async function typescriptCommand(source) {
  const { default: ts } = await import("typescript");
  const code = ts.transpile(source, { module: ts.ModuleKind.ES2022, target: ts.ScriptTarget.ES2022 });
  return [
    process.execPath,
    "--input-type=module",
    "--eval",
    code.replace('from "whosent"', `from "${TYPESCRIPT_SDK}"`),
  ];
}

export async function startExample(language, issuer, env = {}) {
  const [program, ...words] = await COMMANDS[language]();
  const keys = await (await fetch(`${issuer}/oauth/jwks`)).text();
  const server = spawn(program, words, {
    cwd: import.meta.dirname,
    env: { ...PYTHON_SDK, WHOSENT_ISSUER: issuer, WHOSENT_JWKS: keys, PORT: "0", ...env },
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
