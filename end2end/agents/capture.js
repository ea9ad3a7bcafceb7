// What a live run sent by each route, kept so that it can be sent again in any order.
//
// A capture is a folder with `hooks`, `logs`, `traces` and `gateway` as JSON lines, and the transcripts under `home`.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { python } from "./launch.js";
import { trimmer } from "./trim.js";

export const CAPTURES = process.env.WHOSENT_TEST_CAPTURES ?? join(import.meta.dirname, "captures");

const linesOf = (text) => text.split("\n").filter((line) => line.trim());
export const readLines = (file) => (existsSync(file) ? linesOf(readFileSync(file, "utf8")) : []);

export function filesUnder(folder) {
  const entries = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}

export function saveCapture(run, machine, exports, gatewayCalls) {
  const folder = join(CAPTURES, run.name);
  const trim = trimmer(machine);
  const save = (path, lines) => {
    if (lines.length === 0) return;
    const file = join(folder, trim.paths(path));
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, lines.map((line) => `${trim.line(line, run.program !== "framework")}\n`).join(""));
  };
  rmSync(folder, { recursive: true, force: true });
  save("hooks.jsonl", readLines(join(machine.folder, "hooks.jsonl")));
  save(
    "gateway.jsonl",
    gatewayCalls.map((call) => JSON.stringify(call)),
  );
  for (const signal of ["logs", "traces"]) {
    const bodies = exports.filter((one) => one.signal === signal).map((one) => one.body);
    save(`${signal}.jsonl`, run.program === "framework" ? asJson(bodies) : bodies.map(String));
  }
  for (const file of machine.transcriptFolders().flatMap(filesUnder)) {
    save(relative(machine.folder, file), readLines(file));
  }
}

function asJson(bodies) {
  const converter = join(import.meta.dirname, "programs/protobuf_to_json.py");
  const input = bodies.map((body) => body.toString("base64")).join("\n");
  return linesOf(execFileSync(python("pydantic-ai"), [converter], { input, encoding: "utf8", maxBuffer: Infinity }));
}
