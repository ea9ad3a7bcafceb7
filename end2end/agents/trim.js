// Takes out of a capture what is not ours to publish: the makers' prompts and tool descriptions, and this machine.
import { hostname } from "node:os";
import { join } from "node:path";
import { BINARY } from "../support/installation.js";

/** Stands for the machine's folder. */
export const ROOT = "/machine";
export const CUT = "[cut]";
/** The members in which the agents keep their makers' words. */
const MAKERS = /^(tools|system|systemPrompt|rendered|addedLines|base_instructions|instructions|shape|world_state)$/;
const LONGEST_OWN_TEXT = 160;

export function trimmer(machine) {
  const slug = (path) => path.replaceAll(/[^a-zA-Z0-9]/g, "-");
  const places = [
    [machine.folder, ROOT],
    [slug(machine.folder), slug(ROOT)],
    [BINARY, "/bin/whosent"],
    [process.env.WHOSENT_TEST_AGENTS, "/agents"],
    [join(import.meta.dirname, "../.."), "/whosent"],
    [process.execPath, "/node"],
    [`"${hostname()}"`, '"machine"'],
  ].filter(([real]) => real);
  const paths = (text) => places.reduce((text, [real, invented]) => text.replaceAll(real, invented), text);
  const line = (text, hasMakersWords) => {
    const value = JSON.parse(paths(text));
    return JSON.stringify(hasMakersWords ? withoutMakersWords(value) : value);
  };
  return { paths, line };
}

function withoutMakersWords(value, isMakers = false) {
  if (typeof value === "string") return isMakers && /^[^{].* /s.test(value) ? cut(value) : cutIfLong(value);
  if (Array.isArray(value)) return value.map((item) => withoutMakersWords(item, isMakers));
  if (value === null || typeof value !== "object") return value;
  const isHarness = value.role === "developer" || /^(attachment|api-request-\w+|world_state)$/.test(value.type);
  const trimmed = ([name, item]) => {
    if (name === "lines") return [name, item];
    if (MAKERS.test(name) && item) return [name, Array.isArray(item) ? [] : typeof item === "string" ? CUT : {}];
    return [name, withoutMakersWords(item, isMakers || isHarness)];
  };
  return Object.fromEntries(Object.entries(value).map(trimmed));
}

/** The scripts' own texts are short, and the agents' reports of them are JSON or begin with a header. */
function cutIfLong(text) {
  const isReport = /^(\{|\[\{|Chunk ID|Wall time|Script |Message Type)/.test(text) || !text.includes(" ");
  return text.length > LONGEST_OWN_TEXT && !isReport ? cut(text) : text;
}

/** The tag around a text says who wrote it, so it stays. */
function cut(text) {
  const tag = text.match(/^\s*<([\w -]+)>/)?.[1];
  return tag ? `<${tag}>${CUT}</${tag}>` : CUT;
}
