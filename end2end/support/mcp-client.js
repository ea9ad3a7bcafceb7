// An agent's side of MCP: the official SDK's client, which knows nothing of Whosent.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";

const REQUESTS = {
  roots: ListRootsRequestSchema,
  sampling: CreateMessageRequestSchema,
  elicitation: ElicitRequestSchema,
};

const LANDING_TIMEOUT_MS = 30_000;

/**
 * Discovers the authorization server, registers as `name` and has `consent` take a browser through the URL it is given.
 * It asks once: a call that would need consent again rejects with the SDK's `UnauthorizedError`.
 */
export async function connectWithConsent(url, name, consent) {
  const landing = await Landing.start();
  const authProvider = new Credentials(name, landing.url, consent);
  try {
    const first = new StreamableHTTPClientTransport(new URL(url), { authProvider });
    const unasked = await connect(name, first).catch((error) => {
      if (!(error instanceof UnauthorizedError)) throw error;
    });
    if (unasked) {
      await unasked.close();
      throw new Error("the server asked for no authorization");
    }
    await first.finishAuth(await landing.code(authProvider.state()));
    const client = await connect(name, new StreamableHTTPClientTransport(new URL(url), { authProvider }));
    return {
      client,
      clientId: authProvider.clientInformation().client_id,
      tokens: () => authProvider.tokens(),
      close: () => client.close(),
    };
  } finally {
    landing.stop();
  }
}

export async function connectWithToken(url, token, answers) {
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  const client = await connect("test-agent", new StreamableHTTPClientTransport(new URL(url), { requestInit }), answers);
  return { client, close: () => client.close() };
}

async function connect(name, transport, answers = {}) {
  const capabilities = Object.fromEntries(Object.keys(answers).map((kind) => [kind, {}]));
  const client = new Client({ name, version: "1.0.0" }, { capabilities });
  for (const [kind, answer] of Object.entries(answers)) client.setRequestHandler(REQUESTS[kind], answer);
  await client.connect(transport);
  return client;
}

/** The SDK's `OAuthClientProvider`, in memory. */
class Credentials {
  #saved = {};
  #state = randomUUID();
  #consent;

  constructor(name, redirectUrl, consent) {
    this.redirectUrl = redirectUrl;
    this.clientMetadata = {
      client_name: name,
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    };
    this.#consent = consent;
  }

  state = () => this.#state;
  clientInformation = () => this.#saved.client;
  saveClientInformation = (client) => void (this.#saved.client = client);
  tokens = () => this.#saved.tokens;
  saveTokens = (tokens) => void (this.#saved.tokens = tokens);
  codeVerifier = () => this.#saved.verifier;
  saveCodeVerifier = (verifier) => void (this.#saved.verifier = verifier);

  invalidateCredentials(kind) {
    if (kind === "all") this.#saved = {};
    else delete this.#saved[kind];
  }

  async redirectToAuthorization(url) {
    const consent = this.#consent;
    this.#consent = undefined;
    await consent?.(url.href);
  }
}

/** Where the browser comes back to. */
class Landing {
  #query;
  #server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, this.url);
    if (pathname !== "/callback") return response.writeHead(404).end();
    this.#query = searchParams;
    // The empty icon keeps the browser from asking for one after this listener has closed.
    response
      .writeHead(200, { "content-type": "text/html" })
      .end('<link rel="icon" href="data:,">You can close this page.');
    this.#server.emit("landed");
  });

  static async start() {
    const landing = new Landing();
    await once(landing.#server.listen(0, "127.0.0.1"), "listening");
    landing.url = `http://127.0.0.1:${landing.#server.address().port}/callback`;
    return landing;
  }

  async code(state) {
    if (!this.#query) {
      await once(this.#server, "landed", { signal: AbortSignal.timeout(LANDING_TIMEOUT_MS) }).catch(() => {
        throw new Error("the browser did not come back to the client");
      });
    }
    if (this.#query.get("state") !== state) throw new Error("the state did not come back unchanged");
    if (this.#query.has("error")) throw new Error(`authorization was refused: ${this.#query.get("error")}`);
    return this.#query.get("code");
  }

  stop() {
    this.#server.close().closeAllConnections();
  }
}
