// Middleware for a tool server on node:http or Express, so that nothing reaches a tool round Whosent's gateway.
import type { IncomingMessage, ServerResponse } from "node:http";
import { createRemoteJWKSet, errors, jwtVerify, type JWTVerifyGetKey } from "jose";
import { jsonObject } from "./api.js";
import { agentsIn, type Claims, personIn } from "./claims.js";
import type { Person } from "./events.js";

/** Twice what the gateway takes from an agent. */
const MAX_BODY_BYTES = 8 << 20;
/** The gateway judges these MCP methods as tools of the same name. */
const READING_METHODS: unknown[] = ["resources/read", "prompts/get"];

/** Who a request is for. `authorisation` and `record` are the call's grade and its index in the system's log. */
export interface Caller {
  person?: Person;
  agents: string[];
  tools: string[];
  authorisation?: string;
  system?: string;
  record?: number;
}

/** As the MCP SDK has it, which hands it to each tool as `authInfo`. */
interface AuthInfo {
  token: string;
  clientId: string;
  scopes: string[];
  extra?: Record<string, unknown>;
}

/** For MCP, the middleware reads the body and leaves its JSON in `body`. */
export type GuardedRequest = IncomingMessage & { auth?: AuthInfo; body?: unknown };

export interface GuardOptions {
  /** Whosent's public URL. */
  issuer: string;
  /** This server's URL, exactly as the upstream was added. */
  audience: string;
  /** Where a request names its tool: in the MCP message, or for `functions` at the end of the path. */
  protocol?: "mcp" | "functions";
}

/** Takes a request's `auth`, or the `authInfo` that an MCP tool is given. */
export function callerOf(auth: AuthInfo | undefined): Caller {
  if (!auth?.extra?.whosent) throw new Error("this request did not pass through requireToken");
  return auth.extra.whosent as Caller;
}

/** Calls `next` only for a live token that the gateway made for this server, and for the tool that the request calls. */
export function requireToken({ issuer, audience, protocol = "mcp" }: GuardOptions) {
  // Without an audience, jose would accept a token for any server.
  if (!audience) throw new TypeError("give this server's own URL as the audience");
  const expected = { issuer: issuer.replace(/\/+$/, ""), audience };
  const keys = keysOf(expected.issuer);
  return async (request: GuardedRequest, response: ServerResponse, next: () => unknown): Promise<void> => {
    try {
      const auth = await verify(request.headers.authorization, keys, expected);
      const tool = protocol === "mcp" ? await mcpToolOf(request) : functionOf(request);
      if (tool !== undefined && !callerOf(auth).tools.includes(tool)) {
        throw new Rejection(403, "the token is not for this tool", 'Bearer error="insufficient_scope"');
      }
      request.auth = auth;
    } catch (error) {
      const rejection = error instanceof Rejection ? error : new Rejection(400, "the request cannot be read");
      return rejection.answer(response);
    }
    await next();
  };
}

class Rejection extends Error {
  constructor(
    readonly status: number,
    detail: string,
    readonly challenge?: string,
  ) {
    super(detail);
  }

  answer(response: ServerResponse): void {
    if (this.challenge) response.setHeader("www-authenticate", this.challenge);
    response.writeHead(this.status, { "content-type": "text/plain" }).end(this.message);
  }
}

function keysOf(issuer: string): JWTVerifyGetKey {
  const keys = createRemoteJWKSet(new URL(`${issuer}/oauth/jwks`));
  return (header, token) =>
    keys(header, token).catch((error: unknown) => {
      throw error instanceof errors.JWKSNoMatchingKey ? error : new Rejection(503, "Whosent's keys cannot be fetched");
    });
}

async function verify(
  authorization: string | undefined,
  keys: JWTVerifyGetKey,
  expected: { issuer: string; audience: string },
): Promise<AuthInfo> {
  const token = /^Bearer (.+)$/i.exec(authorization ?? "")?.[1];
  if (!token) throw new Rejection(401, "call this server through Whosent's gateway", "Bearer");
  const checks = { ...expected, algorithms: ["EdDSA"], requiredClaims: ["exp", "sub"] };
  const { payload: claims } = await jwtVerify<Claims>(token, keys, checks).catch((error: unknown) => {
    if (error instanceof Rejection) throw error;
    throw new Rejection(401, "the token is not valid here", 'Bearer error="invalid_token"');
  });
  const scopes = claims.scope?.split(" ") ?? [];
  const caller: Caller = {
    person: personIn(claims),
    agents: agentsIn(claims),
    tools: scopes.filter((scope) => scope.startsWith("tool:")).map((scope) => scope.slice("tool:".length)),
    authorisation: claims.authorisation,
    system: claims.system,
    record: claims.record,
  };
  return { token, clientId: claims.client_id ?? "", scopes, extra: { whosent: caller } };
}

/** Express cuts `url` down to what lies below the middleware's own path. */
function functionOf({ url = "", originalUrl = url }: GuardedRequest & { originalUrl?: string }): string {
  const [path = ""] = originalUrl.split(/[?#]/);
  return path.slice(path.lastIndexOf("/") + 1);
}

async function mcpToolOf(request: GuardedRequest): Promise<string | undefined> {
  if (request.method !== "POST") return undefined;
  // An earlier middleware, such as Express's `json`, may have read the body already.
  if (!request.readableEnded) request.body = jsonObject(await readBody(request));
  // A batch, for one, could hide a call.
  const malformed = new Rejection(400, "the body must be one MCP message");
  if (request.body?.constructor !== Object) throw malformed;
  const { method, params } = request.body as { method?: unknown; params?: { name?: unknown } };
  if (method !== "tools/call") return READING_METHODS.includes(method) ? String(method) : undefined;
  if (typeof params?.name !== "string") throw malformed;
  return params.name;
}

async function readBody(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw new Rejection(413, "the body is too large");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
