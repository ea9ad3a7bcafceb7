// An MCP tool server that serves only what came through Whosent. Set WHOSENT_ISSUER and PORT.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createRemoteJWKSet, jwtVerify } from "jose";
import { z } from "zod";

type Actor = { sub: string; act?: Actor };
type Claims = Actor & { scope?: string; sub_id?: { iss: string; sub: string } };

const issuer = process.env.WHOSENT_ISSUER;
if (!issuer) throw new Error("Set WHOSENT_ISSUER to Whosent's address");
const keys = createRemoteJWKSet(new URL(`${issuer}/oauth/jwks`));

async function verify(authorization = ""): Promise<Claims> {
  const token = /^Bearer (.+)$/i.exec(authorization)?.[1] ?? "";
  const checks = { algorithms: ["EdDSA"], issuer, audience: url, requiredClaims: ["exp", "sub"] };
  return (await jwtVerify<Claims>(token, keys, checks)).payload;
}

/** Every tool starts here, since a token is good for one tool only. The agents run from the person outward. */
function caller(claims: Claims, tool: string): { person: string | null; agents: string[] } {
  if (claims.scope !== `tool:${tool}`) throw new Error(`The token's scope is not tool:${tool}`);
  const agents = [];
  for (let actor = claims.act; actor; actor = actor.act) agents.unshift(actor.sub);
  // An agent that acts for nobody has no sub_id.
  return { person: claims.sub_id?.sub ?? null, agents };
}

async function answer(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
  const claims = await verify(request.headers.authorization).catch(() => undefined);
  if (!claims) return response.writeHead(401, { "www-authenticate": 'Bearer error="invalid_token"' }).end();
  if (request.headers.origin) return response.writeHead(403).end(); // No web page is meant to call this server.
  if (request.method !== "POST") return response.writeHead(405, { allow: "POST" }).end();

  // A server for each request, so that a tool sees the token of its own call.
  const server = new McpServer({ name: "records", version: "1.0.0" });
  server.registerTool("read_record", { description: "Reads a record.", inputSchema: { id: z.string() } }, ({ id }) => {
    const record = { id, ...caller(claims, "read_record") };
    return { content: [{ type: "text", text: JSON.stringify(record) }], structuredContent: record };
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  response.on("close", () => void server.close());
  await server.connect(transport);
  return transport.handleRequest(request, response);
}

const listener = createServer((request, response) => void answer(request, response).catch(() => response.destroy()));
await once(listener.listen(Number(process.env.PORT ?? 0), "127.0.0.1"), "listening");
const url = `http://127.0.0.1:${(listener.address() as AddressInfo).port}/mcp`;
console.log(url);
