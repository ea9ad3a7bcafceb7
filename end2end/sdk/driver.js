// Makes the calls to the TypeScript SDK that a test sends it as lines of JSON. driver.py is its twin.
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { callerOf, requireToken, SecretKey, Whosent } from "../../sdk/typescript/dist/index.js";

const root = {
  Whosent: (...args) => new Whosent(...args),
  SecretKey: (text) => new SecretKey(text),
  exit: (status) => process.exit(status),
  saved: [],
  saver: () => (text) => root.saved.push(text),

  async callTool(agent, url, name) {
    const client = new Client({ name: "driver", version: "1.0.0" });
    await client.connect(new StreamableHTTPClientTransport(new URL(url), { fetch: agent.fetch }));
    const { structuredContent } = await client.callTool({ name, arguments: { id: "42" } });
    await client.close();
    return structuredContent;
  },

  post: async (agent, url, body) => (await agent.fetch(url, { method: "POST", body })).status,

  /** Each function answers with its caller. */
  async serveFunctions(issuer, audience) {
    const server = createServer();
    await once(server.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${server.address().port}/functions`;
    const guard = requireToken({ issuer, audience: audience ?? url, protocol: "functions" });
    server.on("request", (request, response) =>
      guard(request, response, () => response.end(JSON.stringify(callerOf(request.auth)))),
    );
    return url;
  },
};

const objects = [root];

function encode(value) {
  const isPlain = !(value instanceof Object) || [Object, Array].includes(value.constructor);
  const staysHere = !isPlain || value?.receipt || value?.verifier;
  return staysHere ? { handle: objects.push(value) - 1 } : value;
}

for await (const line of createInterface({ input: process.stdin })) {
  const { on, name, args } = JSON.parse(line, (_, value) => (value?.handle ? objects[value.handle] : value));
  try {
    const member = objects[on][name];
    const value = typeof member === "function" ? await member.apply(objects[on], args) : member;
    console.log(JSON.stringify({ value: encode(value) }));
  } catch (error) {
    console.log(JSON.stringify({ error: { ...error, name: error.name, message: error.message } }));
  }
}
