// A stand-in for a server with the tasks extension of MCP 2026-07-28, written from its text, since no SDK has it yet.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** Its one task waits for a name, and then greets it. */
export async function startTaskServer() {
  let name;
  const results = {
    "tools/call": () => ({ resultType: "task", taskId: "t-1", status: "working" }),
    "tasks/update": ({ inputResponses }) => void (name = inputResponses.who.content.name),
    "tasks/get": ({ taskId }) =>
      name
        ? { taskId, status: "completed", result: { content: [{ type: "text", text: `Hello, ${name}` }] } }
        : { taskId, status: "input_required", inputRequests: { who: { method: "elicitation/create" } } },
  };
  const server = createServer(async (request, response) => {
    const { id, method, params } = await json(request);
    const result = { resultType: "complete", ...results[method](params) };
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ jsonrpc: "2.0", id, result }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}/mcp`, stop: () => server.close().closeAllConnections() };
}
