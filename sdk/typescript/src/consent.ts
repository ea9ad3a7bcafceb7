// Sends a person to the consent page and takes their answer: OAuth's authorization code flow, with PKCE.
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type Form, scopeOf } from "./credentials.js";
import { CredentialError } from "./errors.js";
import { settlesWithin } from "./timeout.js";

/** The empty icon keeps the browser from asking for one after the listener has closed. */
const LANDING_PAGE = '<link rel="icon" href="data:,">You can close this page.';

/** A request for consent. Send the person to `url`, and keep the rest in their session until they return. */
export interface Authorization {
  url: string;
  agent: string;
  redirectUri: string;
  state: string;
  verifier: string;
}

export function begin(issuer: string, agent: string, tools: readonly string[], redirectUri: string): Authorization {
  const state = randomBytes(16).toString("base64url");
  const verifier = randomBytes(32).toString("base64url");
  const query = new URLSearchParams({
    response_type: "code",
    client_id: agent,
    redirect_uri: redirectUri,
    scope: scopeOf(tools),
    state,
    code_challenge: createHash("sha256").update(verifier).digest("base64url"),
    code_challenge_method: "S256",
  });
  return { url: `${issuer}/oauth/authorize?${query}`, agent, redirectUri, state, verifier };
}

/** The token request for the code that the person's browser brought back. */
export function codeRequest({ agent, redirectUri, state, verifier }: Authorization, returnedUrl: string): Form {
  const answer = queryOf(returnedUrl);
  if (answer.get("state") !== state) throw new CredentialError("this is the answer to another request for consent");
  const code = answer.get("code");
  if (!code) throw new CredentialError(`the person did not authorise ${agent}`, answer.get("error") ?? undefined);
  return { grant_type: "authorization_code", code, code_verifier: verifier, redirect_uri: redirectUri };
}

/** Where the browser of a person at this machine comes back to (RFC 8252). */
export class Loopback {
  readonly #server = createServer();

  /** Returns the redirect URI. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/callback`;
  }

  async waitFor({ agent, state, url }: Authorization, show: (url: string) => unknown, timeoutMs: number) {
    const returned = new Promise<string>((resolve, reject) => {
      this.#server.on("request", ({ url = "" }, response) => {
        response.writeHead(200, { "content-type": "text/html" }).end(LANDING_PAGE, () => {
          if (queryOf(url).get("state") === state) resolve(url);
        });
      });
      Promise.resolve(show(url)).catch(reject);
    });
    if (await settlesWithin(returned, timeoutMs)) return returned;
    throw new CredentialError(`nobody authorised ${agent} within ${timeoutMs / 1000} seconds`);
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }
}

function queryOf(url: string): URLSearchParams {
  return new URLSearchParams(/\?([^#]*)/.exec(url)?.[1]);
}
