// An MCP tool server that serves only what came through Whosent. Set WHOSENT_ISSUER and PORT.
// Behind a proxy, also set PUBLIC_URL to the URL that the gateway was given.
// In this folder, `npm ci --prefix ../../sdk/typescript && npm install && npm start` runs it.
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { type Caller, callerOf, type GuardedRequest, requireToken } from "whosent";
import { z } from "zod";

const issuer = process.env.WHOSENT_ISSUER;
if (!issuer) throw new Error("Set WHOSENT_ISSUER to Whosent's address");

function result(answer: object, caller: Caller): CallToolResult {
  const structuredContent = { ...answer, person: caller.person?.subject ?? null, agents: caller.agents };
  return { content: [{ type: "text", text: JSON.stringify(structuredContent) }], structuredContent };
}

function tools(): McpServer {
  const server = new McpServer({ name: "records", version: "1.0.0" });
  const inputSchema = { id: z.string() };
  server.registerTool("read_record", { description: "Reads a record.", inputSchema }, ({ id }, { authInfo }) =>
    result({ id }, callerOf(authInfo)),
  );
  server.registerTool("export_record", { description: "Exports a record.", inputSchema }, ({ id }, { authInfo }) =>
    result({ exported: id }, callerOf(authInfo)),
  );
  return server;
}

async function answer(request: GuardedRequest, response: ServerResponse): Promise<unknown> {
  if (request.headers.origin) return response.writeHead(403).end(); // No web page is meant to call this server.
  if (request.method !== "POST") return response.writeHead(405, { allow: "POST" }).end();

  // Without sessions, the MCP SDK needs a server for each request.
  const server = tools();
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  response.on("close", () => void server.close());
  await server.connect(transport);
  return transport.handleRequest(request, response, request.body);
}

const listener = createServer();
await once(listener.listen(Number(process.env.PORT ?? 0), "127.0.0.1"), "listening");
const url = `http://127.0.0.1:${(listener.address() as AddressInfo).port}/mcp`;
const guard = requireToken({ issuer, audience: process.env.PUBLIC_URL ?? url });
listener.on("request", (request, response) => {
  guard(request, response, () => answer(request, response)).catch(() => response.destroy());
});
console.log(url);
