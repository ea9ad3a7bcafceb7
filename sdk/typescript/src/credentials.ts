// What an agent authenticates with: an ingest key, or a token that is renewed before it expires.
import { createHash } from "node:crypto";
import type { Api } from "./api.js";
import { CredentialError, RefusedError } from "./errors.js";

const TOKEN_EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";
const ACCESS_TOKEN_TYPE = "urn:ietf:params:oauth:token-type:access_token";
const RENEWAL_MARGIN_SECONDS = 30;

export type Form = Record<string, string>;
export type Save = (saved: string) => unknown;

interface Token {
  access_token: string;
  expires_in: number;
  refresh_token?: string;
}

export interface Narrowing {
  tools?: readonly string[];
  /** The gateway URL of one upstream. */
  resource?: string;
}

export class Credential {
  /** Credentials with the same identity have the same rights, so one may send what the other left in the spool. */
  readonly identity: string;
  readonly #obtain: () => Promise<Token>;
  #token = "";
  #renewAt = 0;
  #renewal?: Promise<string>;

  constructor(identity: unknown[], obtain: () => Promise<Token>) {
    this.identity = createHash("sha256").update(JSON.stringify(identity)).digest("hex").slice(0, 32);
    this.#obtain = obtain;
  }

  /** Returns a live token. It is renewed early if it is the one that was `rejected`. */
  async token(rejected?: string): Promise<string> {
    if (Date.now() < this.#renewAt && this.#token !== rejected) return this.#token;
    // A refresh token works once, so callers share one renewal.
    this.#renewal ??= this.#renew().finally(() => (this.#renewal = undefined));
    return this.#renewal;
  }

  /** Makes a request with the token, and once more with a new one if Whosent no longer takes it. */
  async use<Answer>(request: (token: string) => Promise<Answer>): Promise<Answer> {
    const token = await this.token();
    try {
      return await request(token);
    } catch (error) {
      if (!(error instanceof RefusedError && error.status === 401)) throw error;
      return request(await this.token(token));
    }
  }

  async #renew(): Promise<string> {
    const now = Date.now();
    const { access_token, expires_in } = await this.#obtain();
    this.#token = access_token;
    this.#renewAt = now + 1000 * (expires_in - Math.min(RENEWAL_MARGIN_SECONDS, expires_in / 2));
    return access_token;
  }
}

/** An agent that was registered with `whosent agent add`. */
export class OAuthClient {
  readonly name: string;
  readonly #api: Api;
  readonly #secret: string;

  constructor(api: Api, name: string, secret: string) {
    this.name = name;
    this.#api = api;
    this.#secret = secret;
  }

  async requestToken(form: Form): Promise<Token> {
    const body = new URLSearchParams({ ...form, client_id: this.name, client_secret: this.#secret });
    try {
      return await this.#api.request("/oauth/token", { method: "POST", body });
    } catch (error) {
      if (!(error instanceof RefusedError)) throw error;
      throw new CredentialError(`${this.name} got no token: ${error.detail}`, error.code);
    }
  }
}

export function ingestKey(key: string): Credential {
  return new Credential([key], async () => ({ access_token: key, expires_in: Infinity }));
}

/** The supplier knows when its token expires, so it is asked each time. */
export async function suppliedToken(supply: () => string | Promise<string>): Promise<Credential> {
  const obtain = async () => ({ access_token: (await supply()).trim(), expires_in: 0 });
  return new Credential([(await obtain()).access_token], obtain);
}

/** Tokens under one directive. `grantId` stands for that directive, which a token does not name. */
export function directed(client: OAuthClient, grantId: string, firstRequest: Form, save?: Save): Credential {
  let request = firstRequest;
  return new Credential([grantId], async () => {
    const token = await client.requestToken(request);
    request = refreshRequest(token.refresh_token ?? "");
    await save?.(`${grantId}:${token.refresh_token}`);
    return token;
  });
}

/** A delegated token has no refresh token. It is renewed by exchanging the parent's newest token. */
export function delegated(client: OAuthClient, parent: Credential, { tools, resource }: Narrowing): Credential {
  const form: Form = { grant_type: TOKEN_EXCHANGE, subject_token_type: ACCESS_TOKEN_TYPE };
  if (tools !== undefined) form.scope = scopeOf(tools);
  if (resource !== undefined) form.resource = resource;
  return new Credential([parent.identity, client.name, form], async () => {
    const subjectToken = await parent.token();
    try {
      return await client.requestToken({ ...form, subject_token: subjectToken });
    } catch (error) {
      if (!(error instanceof CredentialError && error.code === "invalid_request")) throw error;
      return client.requestToken({ ...form, subject_token: await parent.token(subjectToken) });
    }
  });
}

export function refreshRequest(refreshToken: string): Form {
  return { grant_type: "refresh_token", refresh_token: refreshToken };
}

export function scopeOf(tools: readonly string[]): string {
  // OAuth reads an empty scope as "everything", and a space as the start of another scope.
  if (!Array.isArray(tools) || tools.length === 0 || !tools.every((tool) => /^\S+$/.test(tool))) {
    throw new TypeError("tools must be a list of one or more names without spaces");
  }
  const scopes = tools.map((tool) => `tool:${tool}`);
  return scopes.sort().join(" ");
}
