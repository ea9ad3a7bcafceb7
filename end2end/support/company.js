// A Whosent with a provider, an MCP server behind its gateway, and the registered agent `researcher`.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { Installation } from "./installation.js";
import { connectWithConsent, connectWithToken } from "./mcp-client.js";
import { Provider } from "./provider.js";
import { live, open } from "./steps.js";
import { Tools } from "./tools.js";

const EXCHANGE = {
  grant_type: "urn:ietf:params:oauth:grant-type:token-exchange",
  subject_token_type: "urn:ietf:params:oauth:token-type:access_token",
};
const SECRET = "a secret with + and : in it";

export class Company {
  whosent = new Installation();
  #closing = [];

  static async start({ tokenSeconds = 600, provider = {} } = {}) {
    const company = new Company();
    const { whosent } = company;
    whosent.run("system", "add", "shop", "--title", "Shop assistant");
    [company.provider, company.tools] = await Promise.all([Provider.start(provider), Tools.start()]);
    await whosent.serve("--token-seconds", String(tokenSeconds));
    company.provider.addClient({ id: "whosent", secret: SECRET, redirectUris: [company.at("/auth/corp/callback")] });
    company.provider.addClient({ id: "researcher", secret: SECRET });
    company.provider.trust(whosent.address, company.at("/oauth/jwks"));
    company.provider.accounts.set("alice", { name: "Alice Example", email: "alice@corp.example", groups: ["staff"] });
    company.provider.accounts.set("audrey", { email: "audrey@corp.example", groups: ["audit"] });
    whosent.run(
      ...["issuer", "add", "corp", "--url", company.provider.issuer, "--accept-tokens"],
      ...["--client-id", "whosent", "--client-secret-file", company.file("secret", SECRET)],
      ...["--human", "email=*@corp.example", "--role", "auditor@shop:groups=audit"],
      ...["--role", "member@shop:groups=staff"],
    );
    company.crm = company.addUpstream("crm", "--mcp", company.tools.url, "--resource-argument", "id");
    company.researcherSecret = whosent.run("agent", "add", "researcher", "--system", "shop");
    return company;
  }

  at = (path) => this.whosent.address + path;

  file(name, text) {
    const path = join(this.whosent.folder, name);
    writeFileSync(path, text);
    return path;
  }

  /** The researcher may use it for nobody. Returns its URL at the gateway. */
  addUpstream(name, ...words) {
    const add = (...more) =>
      this.whosent.run("upstream", "add", name, "--system", "shop", "--allow", "agent:researcher", ...more);
    try {
      return add(...words);
    } catch (refusal) {
      if (!refusal.message.includes("this system has no sandbox")) throw refusal;
      this.lacksSandbox = true;
      return add("--no-sandbox", ...words);
    }
  }

  setRules(...words) {
    this.whosent.run("upstream", "rules", "--system", "shop", ...words);
  }

  async signIn(page, login, url = this.at("/")) {
    await open(page, url);
    await page.getByRole("link", { name: "Continue with corp" }).click();
    await page.getByLabel("Login").fill(login);
    await page.getByRole("button", { name: "Continue" }).click();
    await live(page);
  }

  /** A stock MCP client that is given only the URL. Alice signs in, and `choose` fills in the consent page. */
  async planner(
    page,
    choose = (page) => page.getByLabel("read_record", { exact: true }).check(),
    { login = "alice", url = this.crm } = {},
  ) {
    await page.context().clearCookies();
    const planner = await connectWithConsent(url, "Planner", async (url) => {
      await this.signIn(page, login, url);
      await choose(page);
      await page.getByRole("button", { name: "Authorise" }).click();
      await page.getByText("You can close this page").waitFor();
    });
    this.closeLater(planner.close);
    return planner;
  }

  /** `answers` has a function for each request that the client serves: `roots`, `sampling` or `elicitation`. */
  async connect(token, url = this.crm, answers = {}) {
    const connection = await connectWithToken(url, token, answers);
    this.closeLater(connection.close);
    return connection.client;
  }

  /** Returns the researcher's token. */
  async exchange(place, subjectToken) {
    const [url, secret] =
      place === "provider"
        ? [`${this.provider.issuer}/token`, SECRET]
        : [this.at("/oauth/token"), this.researcherSecret];
    const answer = await tokenFrom(url, secret, { ...EXCHANGE, subject_token: subjectToken, resource: this.crm });
    return answer.access_token;
  }

  /** The researcher's own token, for nobody. */
  async serviceToken() {
    const answer = await tokenFrom(this.at("/oauth/token"), this.researcherSecret, {
      grant_type: "client_credentials",
    });
    return answer.access_token;
  }

  /** Registers another agent, and returns its own token. */
  async newAgentsToken(name) {
    const secret = this.whosent.run("agent", "add", name, "--system", "shop");
    return (await tokenFrom(this.at("/oauth/token"), secret, { grant_type: "client_credentials" }, name)).access_token;
  }

  /** Each call as `TOOL AUTHORISATION OUTCOME`. */
  async calls() {
    const calls = await this.records("tool_call");
    return calls.map(({ facts, outcome }) => `${facts.tool} ${facts.authorisation} ${outcome}`);
  }

  async summaries(kind) {
    return (await this.records(kind)).map((record) => record.summary?.text);
  }

  /** Oldest first, as an auditor's script reads them. */
  async records(kind) {
    if (!this.auditorToken) {
      this.whosent.run("user", "add", "script", "--role", "auditor");
      this.auditorToken = this.whosent.run("user", "token", "script");
    }
    const headers = { authorization: `Bearer ${this.auditorToken}` };
    const response = await fetch(this.at(`/v1/systems/shop/records?kind=${kind}&limit=500`), { headers });
    return (await response.json()).records.sort((one, other) => one.index - other.index);
  }

  closeLater(close) {
    this.#closing.push(close);
  }

  async stop() {
    for (const close of this.#closing) await close();
    await this.whosent.remove();
    await Promise.all([this.provider.stop(), this.tools.stop()]);
  }
}

async function tokenFrom(url, secret, fields, agent = "researcher") {
  const authorization = `Basic ${btoa(`${agent}:${encodeURIComponent(secret)}`)}`;
  const response = await fetch(url, { method: "POST", headers: { authorization }, body: new URLSearchParams(fields) });
  const answer = await response.json();
  expect(answer).toHaveProperty("access_token");
  return answer;
}

/** Returns the text that a tool answers with. */
export async function call(client, name, input = {}) {
  return (await client.callTool({ name, arguments: input })).content[0].text;
}

/** A request as no SDK would make it. */
export function post(url, token, body, headers = {}) {
  const all = { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers };
  if (token) all.authorization = `Bearer ${token}`;
  return fetch(url, { method: "POST", headers: all, body: typeof body === "string" ? body : JSON.stringify(body) });
}

export const toolCall = (params) => ({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
