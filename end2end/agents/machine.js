// A person's machine: a home folder and a working folder of its own, and an environment with nothing else in it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { BINARY } from "../support/installation.js";

/** Codex warns of a home in the temporary folder. */
const MACHINES = join(homedir(), ".cache/whosent/machines");
export const TRANSCRIPT_FOLDERS = [".claude/projects", ".codex/sessions"];

export class Machine {
  constructor() {
    mkdirSync(MACHINES, { recursive: true });
    this.folder = mkdtempSync(join(MACHINES, "m"));
    [this.home, this.work] = [join(this.folder, "home"), join(this.folder, "work")];
    this.env = { PATH: "/usr/bin:/bin", HOME: this.home };
    mkdirSync(this.home);
    this.write("work/notes.txt", "The shop opens at nine.\n");
  }

  write(path, content) {
    const file = join(this.folder, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }

  /** Returns `{ status, output }`, with both streams in the output. */
  async attempt(program, words, { env, input } = {}) {
    const stdio = [input === undefined ? "ignore" : "pipe", "pipe", "pipe"];
    const child = spawn(program, words, { env: { ...this.env, ...env }, cwd: this.work, stdio, timeout: 240_000 });
    child.stdin?.end(input);
    const [[status], ...streams] = await Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]);
    return { status, output: streams.join("") };
  }

  /** Returns its output, and throws unless it succeeds. */
  async run(program, words, options) {
    const { status, output } = await this.attempt(program, words, options);
    if (status !== 0) throw new Error(`${program} ${words[0]} ended with ${status}:\n${output}`);
    return output;
  }

  connect(system) {
    return this.run(BINARY, ["connect", system.url], { env: { WHOSENT_TOKEN: system.key } });
  }

  flush() {
    return this.run(BINARY, ["hook", "--flush"]);
  }

  transcriptFolders() {
    return TRANSCRIPT_FOLDERS.map((folder) => join(this.home, folder)).filter((folder) => existsSync(folder));
  }

  import(system, paths = this.transcriptFolders()) {
    return this.run(BINARY, ["import", "--url", system.url, ...paths], { env: { WHOSENT_TOKEN: system.key } });
  }

  remove() {
    rmSync(this.folder, { recursive: true, maxRetries: 5 });
  }
}
