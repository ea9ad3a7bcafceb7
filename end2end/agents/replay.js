// Sends one route of a capture to a system, as the program sent it.
import { join, relative } from "node:path";
import { BINARY } from "../support/installation.js";
import { connectWithToken } from "../support/mcp-client.js";
import { CAPTURES, filesUnder, readLines } from "./capture.js";
import { Machine } from "./machine.js";
import { ROOT } from "./trim.js";

export async function replay(run, route, system) {
  const folder = join(CAPTURES, run.name);
  const lines = readLines(join(folder, `${route}.jsonl`));
  if (route === "logs" || route === "traces") return exportAll(lines, route, system);
  if (route === "gateway") return callTools(lines, system);
  const machine = new Machine();
  try {
    await (route === "hooks"
      ? runHooks(machine, folder, lines, system)
      : machine.import(system, [join(folder, "home")]));
  } finally {
    machine.remove();
  }
}

export async function exportAll(bodies, signal, system) {
  const headers = { authorization: `Bearer ${system.key}`, "content-type": "application/json" };
  for (const body of bodies) {
    const response = await fetch(`${system.url}/v1/${signal}`, { method: "POST", headers, body });
    if (!response.ok) throw new Error(await response.text());
  }
}

async function callTools(calls, system) {
  const { client, close } = await connectWithToken(system.gateway, system.token);
  for (const call of calls) await client.callTool(JSON.parse(call));
  await close();
}

/** Each hook finds the transcripts only as far as they had been written when it ran. */
async function runHooks(machine, folder, captured, system) {
  const home = join(folder, "home");
  const transcripts = new Map(filesUnder(home).map((file) => [relative(home, file), readLines(file)]));
  await machine.connect(system);
  for (const line of captured) {
    const { lines, payload } = JSON.parse(line.replaceAll(`"${ROOT}/home`, `"${machine.home}`));
    for (const [, file, count] of lines.matchAll(/(\S+):(\d+)/g)) {
      const written = (transcripts.get(file) ?? []).slice(0, Number(count));
      machine.write(join("home", file), written.map((line) => `${line}\n`).join(""));
    }
    const output = await machine.run(BINARY, ["hook"], { input: JSON.stringify(payload) });
    if (output) throw new Error(`the hook said: ${output}`);
  }
  await machine.flush();
}
