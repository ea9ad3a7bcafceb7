// An agent that acts for a person: it records, delegates, and exchanges sealed messages.
import { randomUUID } from "node:crypto";
import { decodeJwt } from "jose";
import { type Api, bearer } from "./api.js";
import { agentsIn, type Claims } from "./claims.js";
import { type Credential, delegated, type Narrowing, OAuthClient } from "./credentials.js";
import type { Context, Kind, Members, MessageKind, Pending, Person } from "./events.js";
import { gatewayFetch } from "./gateway.js";
import type { Outbox } from "./outbox.js";
import { SecretKey } from "./sealing.js";

/** It has no `sender` and no `text` if none of the given senders sealed it to this agent's key. */
export interface Message {
  index: number;
  sender?: string;
  text?: string;
}

interface SealedMessage {
  index: number;
  ciphertext: string;
}

interface Parts {
  api: Api;
  outbox: Outbox;
  credential: Credential;
  hasToken: boolean;
  person?: Person;
  agents: readonly string[];
}

/** `Whosent` makes the first agent, and `delegate` the others. */
export class Agent {
  readonly person?: Person;
  /** The chain from the person to this agent. */
  readonly agents: readonly string[];
  readonly session: string;
  readonly key: SecretKey;
  readonly #parts: Parts;

  constructor(parts: Parts, session: string = randomUUID(), key = new SecretKey()) {
    this.person = parts.person;
    this.agents = parts.agents;
    this.session = session;
    this.key = key;
    this.#parts = parts;
  }

  /** Give it to other agents by another channel than Whosent. */
  get publicKey(): string {
    return this.key.publicKey;
  }

  /** For an HTTP or MCP client that calls tools through the gateway. */
  get fetch(): typeof fetch {
    return gatewayFetch(this.#parts.api.url, this.#tokens(), this.session);
  }

  /** A live access token, such as for `Whosent.fromToken` in another process. */
  async token(): Promise<string> {
    return this.#tokens().token();
  }

  /** The same agent in another conversation. */
  withSession(session: string): Agent {
    return new Agent(this.#parts, session, this.key);
  }

  /** The same agent with a lasting key for its messages, in place of the one that was made for it. */
  withKey(key: SecretKey): Agent {
    return new Agent(this.#parts, this.session, key);
  }

  /** Queues an event, and returns without waiting for Whosent. */
  record(kind: Kind, members: Members = {}): Pending {
    // The id and the time are fixed here, so that every attempt sends the same event.
    return this.#parts.outbox.add(this.#parts.credential, {
      kind,
      agents: this.agents,
      ...members,
      id: members.id || randomUUID(),
      time: members.time || new Date().toISOString(),
      session: members.session || this.session,
      person: members.person ?? this.person,
    });
  }

  /**
   * Returns a sub-agent with a narrowed token.
   * An agent with an ingest key has no token to narrow, and gives only the sub-agent's name.
   */
  async delegate(name: string, secret?: string, narrowing: Narrowing = {}): Promise<Agent> {
    const { api, outbox, hasToken } = this.#parts;
    if (!hasToken && (secret ?? narrowing.tools ?? narrowing.resource) === undefined) {
      return new Agent({ ...this.#parts, agents: [...this.agents, name] }, this.session);
    }
    const parent = this.#tokens();
    if (secret === undefined) throw new TypeError(`give the secret that \`whosent agent add ${name}\` printed`);
    const credential = delegated(new OAuthClient(api, name, secret), parent, narrowing);
    const agents = agentsIn(decodeJwt<Claims>(await credential.token()));
    outbox.recover(credential);
    return new Agent({ ...this.#parts, credential, agents }, this.session);
  }

  /** Seals `text` for the recipient, and records the ciphertext and the readable copy as one event. */
  async send(
    recipient: string,
    publicKey: string,
    text: string,
    { kind = "send_message", ...context }: Context & { kind?: MessageKind } = {},
  ): Promise<Pending> {
    const transport = await this.key.sealTo(publicKey, text);
    return this.record(kind, { ...context, recipient, text, transport });
  }

  /** Fetches and opens the messages after record `after`, the oldest first. `senders` has public keys by name. */
  async receive(
    senders: Readonly<Record<string, string>>,
    { after = 0, session }: { after?: number; session?: string } = {},
  ): Promise<Message[]> {
    const messages: Message[] = [];
    for (;;) {
      const page = await this.#fetchMessages(messages.at(-1)?.index ?? after, session);
      if (page.length === 0) return messages;
      for (const { index, ciphertext } of page) {
        messages.push({ index, ...(await this.key.openFrom(senders, ciphertext)) });
      }
    }
  }

  async #fetchMessages(after: number, session?: string): Promise<SealedMessage[]> {
    const query = new URLSearchParams({ after: String(after) });
    if (session !== undefined) query.set("session", session);
    const { messages } = await this.#tokens().use((token) =>
      this.#parts.api.request<{ messages: SealedMessage[] }>(`/v1/messages?${query}`, { headers: bearer(token) }),
    );
    return messages;
  }

  #tokens(): Credential {
    if (!this.#parts.hasToken) throw new TypeError("this needs an agent with a token, and this one has an ingest key");
    return this.#parts.credential;
  }
}
