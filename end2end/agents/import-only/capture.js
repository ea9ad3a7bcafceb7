// Keeps a run's transcripts, without the makers' prompts and tool descriptions, and without this machine.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { CAPTURES, filesUnder, readLines } from "../capture.js";
import { CUT, ROOT, trimmer } from "../trim.js";

const TRANSCRIPT = /\/(chats\/.*\.jsonl|events\.jsonl|ses_\w+\.json)$/;

export function saveCapture(run, machine, transcripts) {
  const folder = join(CAPTURES, run.name);
  const { paths } = trimmer(machine);
  // OpenCode also writes paths without their first slash.
  const parse = (text) =>
    JSON.parse(paths(text).replaceAll(machine.folder.slice(1), ROOT.slice(1)), withoutMakersWords);
  rmSync(folder, { recursive: true, force: true });
  for (const file of filesUnder(transcripts).filter((file) => TRANSCRIPT.test(file))) {
    const values = file.endsWith(".json")
      ? [JSON.stringify(parse(readFileSync(file, "utf8")), null, 2)]
      : readLines(file).map((line) => JSON.stringify(parse(line)));
    const copy = join(folder, relative(machine.folder, file));
    mkdirSync(dirname(copy), { recursive: true });
    writeFileSync(copy, values.map((value) => `${value}\n`).join(""));
  }
}

/** A reviver for `JSON.parse`, so `this` is the object that has the member. */
function withoutMakersWords(name, value) {
  if (name === "contentBlocks" && this.role === "system") return [];
  if (typeof value !== "string") return value;
  if (name === "description" && "args" in this) return CUT;
  if (name === "content" && this.role === "system") return CUT;
  if (value.startsWith("<session_context>")) return `<session_context>${CUT}</session_context>`;
  // Copilot CLI goes on to tell the model how to treat the agent.
  return value.replace(/^(Agent started in background with agent_id: \S+) .*/s, `$1 ${CUT}`);
}
