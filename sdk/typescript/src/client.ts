// The connection to one Whosent, which makes agents and delivers their events.
import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { decodeJwt } from "jose";
import { Agent } from "./agent.js";
import { Api } from "./api.js";
import { agentsIn, type Claims, personIn } from "./claims.js";
import { type Authorization, begin, codeRequest, Loopback } from "./consent.js";
import type { Credential, Save } from "./credentials.js";
import { directed, ingestKey, OAuthClient, refreshRequest, suppliedToken } from "./credentials.js";
import type { Person } from "./events.js";
import { type Log, Outbox } from "./outbox.js";
import { defaultFolder, Spool } from "./spool.js";

export interface Options {
  /** An ingest key, which only `agent` needs. */
  key?: string;
  /** Keeps the receipts, and the events that have none yet. */
  folder?: string;
  maxQueued?: number;
  /** How long closing, or the end of the process, waits for queued events. */
  closeTimeoutMs?: number;
  /** Is told of each failure and warning. By default they go to standard error. */
  log?: Log;
}

export interface AuthorizeOptions {
  tools: readonly string[];
  /** Is given the link to the consent page. By default it goes to standard error. */
  show?: (url: string) => unknown;
  timeoutMs?: number;
  /** Is given a secret text for `resume`, and a new one whenever the token is renewed. */
  save?: Save;
}

const printMessage = (message: string) => console.error(`whosent: ${message}`);
const printLink = (url: string) => console.error(`Open this page to authorise the agent: ${url}`);

/** Make one for each process, and close it. */
export class Whosent {
  readonly #api: Api;
  readonly #outbox: Outbox;
  readonly #key?: Credential;
  readonly #closeTimeoutMs: number;

  constructor(url: string, options: Options = {}) {
    const { key, folder = defaultFolder(), maxQueued = 10_000, closeTimeoutMs = 10_000, log = printMessage } = options;
    this.#api = new Api(url);
    this.#outbox = new Outbox(this.#api, new Spool(resolve(folder)), maxQueued, log);
    this.#closeTimeoutMs = closeTimeoutMs;
    if (key) {
      this.#key = ingestKey(key.trim());
      this.#outbox.recover(this.#key);
    }
    process.on("beforeExit", this.#beforeExit);
    process.on("exit", this.#stop);
  }

  /** An agent that records with the ingest key. It only names its person, so its actions are `asserted`. */
  agent(name: string, person?: string | Person): Agent {
    if (!this.#key) throw new TypeError("give Whosent an ingest key, or get an agent from `authorize`");
    return new Agent({
      api: this.#api,
      outbox: this.#outbox,
      credential: this.#key,
      hasToken: false,
      person: typeof person === "string" ? { subject: person } : person,
      agents: [name],
    });
  }

  /** Shows the person at this machine a link to the consent page, and waits until they have answered. */
  async authorize(name: string, secret: string, options: AuthorizeOptions): Promise<Agent> {
    const { tools, show = printLink, timeoutMs = 300_000, save } = options;
    const loopback = new Loopback();
    try {
      const authorization = this.beginAuthorization(name, { tools, redirectUri: await loopback.listen() });
      const returnedUrl = await loopback.waitFor(authorization, show, timeoutMs);
      return await this.finishAuthorization(authorization, secret, returnedUrl, { save });
    } finally {
      loopback.close();
    }
  }

  /** The first half of `authorize`, for a web application. */
  beginAuthorization(name: string, options: { tools: readonly string[]; redirectUri: string }): Authorization {
    return begin(this.#api.url, name, options.tools, options.redirectUri);
  }

  /** The second half. */
  async finishAuthorization(
    authorization: Authorization,
    secret: string,
    returnedUrl: string,
    { save }: { save?: Save } = {},
  ): Promise<Agent> {
    const client = new OAuthClient(this.#api, authorization.agent, secret);
    return this.#agentWith(directed(client, randomUUID(), codeRequest(authorization, returnedUrl), save));
  }

  /** Carries on under an earlier consent. Give it the newest saved text: an older one ends the directive. */
  async resume(name: string, secret: string, saved: string, { save }: { save: Save }): Promise<Agent> {
    const [grantId = "", ...refreshToken] = saved.trim().split(":");
    const client = new OAuthClient(this.#api, name, secret);
    return this.#agentWith(directed(client, grantId, refreshRequest(refreshToken.join(":")), save));
  }

  /** An agent with a token from elsewhere. A function is asked for a live one before each request. */
  async fromToken(token: string | (() => string | Promise<string>)): Promise<Agent> {
    return this.#agentWith(await suppliedToken(typeof token === "string" ? () => token : token));
  }

  /** Waits for the events so far. Rejects with `UndeliveredError` if any waits still, or failed since the last flush. */
  flush(timeoutMs = 30_000): Promise<void> {
    return this.#outbox.flush(timeoutMs);
  }

  /** Flushes, and stops sending. What has no receipt by then stays in the folder. */
  async close(): Promise<void> {
    try {
      await this.flush(this.#closeTimeoutMs);
    } finally {
      this.#stop();
    }
  }

  /** An error would reach nobody here, and the outbox has logged it. */
  readonly #beforeExit = (): void => {
    if (this.#outbox.size > 0) this.close().catch(() => {});
  };

  readonly #stop = (): void => {
    process.off("beforeExit", this.#beforeExit);
    process.off("exit", this.#stop);
    this.#outbox.close();
  };

  async #agentWith(credential: Credential): Promise<Agent> {
    // Whosent checks the token on every request.
    const unverifiedClaims = decodeJwt<Claims>(await credential.token());
    this.#outbox.recover(credential);
    return new Agent({
      api: this.#api,
      outbox: this.#outbox,
      credential,
      hasToken: true,
      person: personIn(unverifiedClaims),
      agents: agentsIn(unverifiedClaims),
    });
  }
}
