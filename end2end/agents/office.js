// A real Whosent with a provider and an MCP server, in which each run gets a system of its own.
import { test as base } from "@playwright/test";
import { Company } from "../support/company.js";
import { connectWithConsent } from "../support/mcp-client.js";

export const PERSON = "ada@example.com";
const TOOLS = ["read_record", "fail"];

export const test = base.extend({
  office: [
    async ({ browser }, use) => {
      const company = await Company.start();
      await use(new Office(company, browser));
      await company.stop();
    },
    { scope: "worker" },
  ],
});

class Office {
  #browser;
  #systems = 0;

  constructor(company, browser) {
    this.company = company;
    this.#browser = browser;
    company.provider.accounts.set(PERSON, { name: "Ada Example", email: "ada@corp.example" });
    company.whosent.run("user", "add", "script", "--role", "auditor");
    this.auditorToken = company.whosent.run("user", "token", "script");
  }

  /** The machine's key is bound to the person. A framework's is not, so its spans must name them. */
  async newSystem(run) {
    const { whosent, tools } = this.company;
    const name = `run-${++this.#systems}`;
    whosent.run("system", "add", name);
    const person = run.program === "framework" ? [] : ["--person", PERSON];
    const key = whosent.run("source", "add", "laptop", "--system", name, ...person);
    const system = { name, url: whosent.address, key };
    if (!run.routes.includes("gateway")) return system;
    const allowed = ["--allow", "email=ada@corp.example"];
    const gateway = whosent.run("upstream", "add", "crm", "--system", name, "--mcp", tools.url, ...allowed);
    return { ...system, gateway, token: await this.#direct(run.program, gateway) };
  }

  /** The person signs in and authorises the agent. Returns its token. */
  async #direct(agent, gateway) {
    const page = await this.#browser.newPage();
    const connection = await connectWithConsent(gateway, agent, async (url) => {
      await this.company.signIn(page, PERSON, url);
      for (const tool of TOOLS) await page.getByLabel(tool, { exact: true }).check();
      await page.getByRole("button", { name: "Authorise" }).click();
      await page.getByText("You can close this page").waitFor();
    });
    await Promise.all([connection.close(), page.close()]);
    return connection.tokens().access_token;
  }

  /** Oldest first, as an auditor's script reads them. */
  async records(system) {
    const headers = { authorization: `Bearer ${this.auditorToken}` };
    const response = await fetch(`${system.url}/v1/systems/${system.name}/records?limit=500`, { headers });
    if (!response.ok) throw new Error(await response.text());
    return (await response.json()).records.sort((one, other) => one.index - other.index);
  }
}
