// A process that uses an SDK, with a home folder of its own and nothing else in its environment.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect } from "@playwright/test";
import { PYTHON_SDK } from "../support/examples.js";
import { PYTHON_WITH_SDKS } from "../support/installation.js";

const DRIVERS = {
  python: [PYTHON_WITH_SDKS, join(import.meta.dirname, "driver.py")],
  typescript: [process.execPath, join(import.meta.dirname, "driver.js")],
};

export const LANGUAGES = Object.keys(DRIVERS);

export class Program {
  /** Its standard error so far. */
  log = "";
  #child;
  #closed;
  #lines;

  constructor([file, ...words], { home, cwd = home, env }) {
    this.#child = spawn(file, words, { cwd, env: { HOME: home, ...env } });
    this.#child.stderr.on("data", (text) => (this.log += text));
    this.#closed = once(this.#child, "close");
    this.#lines = createInterface({ input: this.#child.stdout })[Symbol.asyncIterator]();
  }

  /** The link that `authorize` prints. */
  async consentLink() {
    const link = /Open this page to authorise the agent: (\S+)\n/;
    await expect.poll(() => link.test(this.log) || this.#child.exitCode !== null, { timeout: 120_000 }).toBe(true);
    expect(this.log).toMatch(link);
    const [line, url] = link.exec(this.log);
    this.log = this.log.replace(line, "");
    return url;
  }

  /** Lets it run to its end, which must be a success, and returns the rest of its output. */
  async finish() {
    this.#child.stdin.end();
    const output = await readAll(this.#lines);
    expect(await this.#closed, this.log).toEqual([0, null]);
    return output;
  }

  async kill() {
    this.#child.kill("SIGKILL");
    await this.#closed;
  }

  /** Returns nothing if the program ended without an answer. */
  async ask(line) {
    this.#child.stdin.write(`${line}\n`);
    return (await this.#lines.next()).value;
  }
}

/** One test serves both SDKs: each call on `sdk`, or on what that returns, is made in the driver's process. */
export class Driver extends Program {
  sdk = this.#remote(0);

  constructor(language, home) {
    super(DRIVERS[language], { home, env: PYTHON_SDK });
  }

  #remote(handle) {
    const own = { then: undefined, toJSON: () => ({ handle }) };
    return new Proxy(own, {
      get: (_, name) => (name in own ? own[name] : (...args) => this.#call(handle, name, args)),
    });
  }

  async #call(on, name, args) {
    const line = await this.ask(JSON.stringify({ on, name, args }));
    if (line === undefined) throw new Error(`the program ended:\n${this.log}`);
    const { value, error } = JSON.parse(line);
    if (error) throw Object.assign(new Error(), error);
    return value?.handle ? this.#remote(value.handle) : value;
  }
}

async function readAll(lines) {
  let text = "";
  for await (const line of lines) text += `${line}\n`;
  return text;
}
