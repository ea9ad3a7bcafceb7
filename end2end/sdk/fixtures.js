import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test as base } from "../support/fixtures.js";
import { Driver, Program } from "./program.js";
import { Server, startRelay } from "./server.js";

export { expect };

export const test = base.extend({
  /** A home folder, and the programs that run in it. */
  machine: async ({}, use) => {
    const machine = new Machine();
    await use(machine);
    await machine.remove();
  },

  server: async ({}, use) => {
    const server = new Server();
    await server.start();
    await use(server);
    await server.kill();
    await server.remove();
  },

  /** In front of `server`. */
  relay: async ({ server }, use) => {
    const relay = await startRelay(() => server.address);
    await use(relay);
    relay.stop();
  },
});

class Machine {
  home = mkdtempSync(join(tmpdir(), "whosent-sdk-"));
  #programs = [];

  driver(language) {
    return this.#keep(new Driver(language, this.home));
  }

  run(command, options) {
    return this.#keep(new Program(command, { home: this.home, ...options }));
  }

  /** The JSON lines in one of the SDK's folders: `queue`, `refused` or `receipts`. */
  kept(name) {
    const folder = join(this.home, ".local/state/whosent/sdk", name);
    const files = existsSync(folder) ? readdirSync(folder).sort() : [];
    const lines = files.flatMap((file) => readFileSync(join(folder, file), "utf8").trimEnd().split("\n"));
    return lines.map((line) => JSON.parse(line));
  }

  async remove() {
    await Promise.all(this.#programs.map((program) => program.kill()));
    rmSync(this.home, { recursive: true });
  }

  #keep(program) {
    this.#programs.push(program);
    return program;
  }
}

/** Alice opens the link, signs in and presses the button. */
export async function answerConsent(company, page, link, button = "Authorise") {
  await page.context().clearCookies();
  await company.signIn(page, "alice", link);
  await page.getByRole("button", { name: button }).click();
  await page.getByText("You can close this page").waitFor();
}

/** Each tool call as `PERSON > AGENTS: TOOL ATTRIBUTION AUTHORISATION OUTCOME`. */
export async function gradedCalls(server) {
  return (await server.records("tool_call")).map(({ person, facts, outcome }) => {
    const chain = [person?.subject, ...facts.agents].join(" > ");
    return `${chain}: ${facts.tool} ${facts.attribution} ${facts.authorisation} ${outcome}`;
  });
}
