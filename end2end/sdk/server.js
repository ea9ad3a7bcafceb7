// A Whosent that a test can stop, start again and keep busy, and a relay that watches what is sent to it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { expect } from "@playwright/test";
import { listen, readBody } from "../agents/http.js";
import { BINARY, Installation } from "../support/installation.js";

const KIB = 1024;

export class Server extends Installation {
  #process;

  constructor() {
    super();
    this.run("system", "add", "shop", "--title", "Shop assistant");
    this.run("user", "add", "script", "--role", "auditor");
    this.key = this.run("source", "add", "app", "--system", "shop");
    this.auditorToken = this.run("user", "token", "script");
  }

  /** It keeps its address from one start to the next. */
  async start(...words) {
    const host = this.address ? new URL(this.address).host : "127.0.0.1:0";
    const options = { env: { WHOSENT_DATA: this.folder }, stdio: ["ignore", "pipe", "inherit"] };
    this.#process = spawn(BINARY, ["serve", "--listen", host, ...words], options);
    const [line] = await once(createInterface({ input: this.#process.stdout }), "line");
    this.address = line.split(" is at ")[1];
  }

  async kill() {
    if (this.#process?.kill("SIGKILL")) await once(this.#process, "exit");
  }

  /** The records of that kind, the oldest first. */
  async records(kind) {
    const headers = { authorization: `Bearer ${this.auditorToken}` };
    const response = await fetch(`${this.address}/v1/systems/shop/records?kind=${kind}&limit=1000`, { headers });
    return (await response.json()).records.sort((one, other) => one.index - other.index);
  }

  async texts(kind = "prompt") {
    return (await this.records(kind)).map((record) => record.summary.text);
  }

  /** An agent's own token, for nobody. */
  async agentToken(name, scope = "") {
    const client_secret = this.run("agent", "add", name, "--system", "shop");
    const body = new URLSearchParams({ grant_type: "client_credentials", client_id: name, client_secret, scope });
    return (await (await fetch(`${this.address}/oauth/token`, { method: "POST", body })).json()).access_token;
  }

  /**
   * Takes up the source's share of memory with unfinished requests, until a body of 64 KiB gets 429. A source may hold
   * 200 MiB, and a body counts twice. Returns a function that ends those requests.
   */
  async keepBusy() {
    const url = `${this.address}/v1/events`;
    const options = { method: "POST", headers: { authorization: `Bearer ${this.key}` } };
    const ending = new AbortController();
    const stall = () =>
      request(url, { ...options, signal: ending.signal })
        // The server refuses it if a probe takes its room first.
        .on("response", stall)
        .on("error", () => {})
        .write(Buffer.alloc((12800 - 4) * KIB, " "));
    for (let count = 0; count < 8; count++) stall();
    await expect.poll(async () => (await fetch(url, { ...options, body: "x".repeat(64 * KIB) })).status).toBe(429);
    return () => ending.abort();
  }
}

/** Keeps each request in `seen`. While `dropsAnswers` is set, it hangs up after the target has answered. */
export async function startRelay(target) {
  const relay = await listen(async (incoming, outgoing) => {
    const body = await readBody(incoming);
    const { method, headers } = incoming;
    const seen = { body: body.toString(), token: headers.authorization?.slice("Bearer ".length) };
    const url = new URL(incoming.url, target());
    const forwarded = request(url, { method, headers: { ...headers, host: url.host }, agent: false }, (answer) => {
      relay.seen.push({ ...seen, status: answer.statusCode });
      if (relay.dropsAnswers) outgoing.destroy();
      else answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    });
    forwarded.on("error", () => outgoing.headersSent || outgoing.destroy()).end(body);
  });
  return Object.assign(relay, { seen: [], dropsAnswers: false });
}
