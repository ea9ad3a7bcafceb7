// The middleware for tool servers, with the tokens that a real gateway makes.
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { callerOf, requireToken } from "../../sdk/typescript/dist/index.js";
import { listen } from "../agents/http.js";
import { call, post, toolCall } from "../support/company.js";
import { startExample } from "../support/examples.js";
import { expect, test } from "./fixtures.js";
import { LANGUAGES } from "./program.js";
import { startRelay } from "./server.js";

const answerTo = async (request) => {
  const { status, headers } = await request;
  return [status, headers.get("www-authenticate")];
};
const INVALID = [401, 'Bearer error="invalid_token"'];
const TOO_NARROW = [403, 'Bearer error="insufficient_scope"'];

for (const language of LANGUAGES) {
  test.describe(language, () => {
    test("an MCP server runs only the tool that the gateway's token names", async ({ company }) => {
      const example = await startExample(language, company.whosent.address);
      company.closeLater(example.stop);
      const agentsToken = await company.serviceToken();
      const gateway = company.addUpstream("example", "--mcp", example.url);
      const answer = await call(await company.connect(agentsToken, gateway), "export_record", { id: "7" });
      expect(JSON.parse(answer)).toEqual({ exported: "7", person: null, agents: ["researcher"] });

      await call(await company.connect(agentsToken), "read_record", { id: "7" });
      const forAnotherServer = company.tools.calls[0].authorization.slice("Bearer ".length);
      const read = toolCall({ name: "read_record", arguments: { id: "7" } });
      expect(await answerTo(post(example.url, null, read))).toEqual([401, "Bearer"]);
      for (const token of ["nonsense", agentsToken, forAnotherServer]) {
        expect(await answerTo(post(example.url, token, read))).toEqual(INVALID);
      }
    });

    test("a token for one tool opens no other, in any form of message", async ({ company }) => {
      // The gateway reaches the example through a relay, which keeps the tokens that the gateway sends.
      const relay = await startRelay(() => example.url);
      company.closeLater(relay.stop);
      const example = await startExample(language, company.whosent.address, { PUBLIC_URL: `${relay.url}/mcp` });
      company.closeLater(example.stop);
      const gateway = company.addUpstream("example", "--mcp", `${relay.url}/mcp`);
      await call(await company.connect(await company.serviceToken(), gateway), "read_record", { id: "7" });
      const { token } = relay.seen.find(({ body }) => body.includes("tools/call"));
      const forNoTool = relay.seen[0].token;
      const [read, exporting] = ["read_record", "export_record"].map((name) =>
        toolCall({ name, arguments: { id: "7" } }),
      );

      expect(await (await post(example.url, token, read)).text()).toContain('"agents":["researcher"]');
      expect(await answerTo(post(example.url, token, exporting))).toEqual(TOO_NARROW);
      expect(await answerTo(post(example.url, forNoTool, read))).toEqual(TOO_NARROW);
      expect(await answerTo(post(example.url, token, { ...read, method: "resources/read" }))).toEqual(TOO_NARROW);
      expect(await answerTo(post(example.url, `${token.slice(0, -8)}AAAAAAAA`, read))).toEqual(INVALID);
      for (const body of [[exporting], "{", "null", toolCall({ name: ["export_record"] })]) {
        const answer = await post(example.url, token, body);
        expect([answer.status, await answer.text()]).toEqual([400, "the body must be one MCP message"]);
      }
    });

    test("a function learns its caller and the call's record", async ({ company, machine, page }) => {
      const url = await machine.driver(language).sdk.serveFunctions(company.whosent.address);
      const planner = await company.planner(page);
      const gateway = company.addUpstream("crm", "--functions", url, "--tool", "read_record");
      const token = await company.exchange("Whosent", planner.tokens().access_token);
      const answer = await post(gateway, token, { type: "tool_use", id: "c1", name: "read_record", input: {} });
      expect(JSON.parse((await answer.json()).content)).toEqual({
        person: { issuer: company.provider.issuer, subject: "alice" },
        agents: [planner.clientId, "researcher"],
        tools: ["read_record"],
        authorisation: "authorised",
        system: "shop",
        record: (await company.records("tool_call"))[0].index,
      });
    });

    test("an expired token is refused, and without the keys nothing passes", async ({ machine, server }) => {
      // The gateway's tokens last a minute. An agent's can be shorter, so this server takes the agents' audience.
      const { sdk } = machine.driver(language);
      const serve = () => sdk.serveFunctions(server.address, `${server.address}/gateway/shop`);
      const lasting = await server.agentToken("lasting", "tool:read_record");
      await server.kill();
      const url = await serve();
      expect((await post(`${url}/read_record`, lasting, {})).status).toBe(503);

      await server.start("--token-seconds", "3");
      const brief = await server.agentToken("brief", "tool:read_record");
      await expect.poll(async () => (await post(`${url}/read_record`, lasting, {})).status).toBe(200);
      await expect.poll(() => answerTo(post(`${url}/read_record`, brief, {}))).toEqual(INVALID);
      expect(await answerTo(post(`${url}/export_record`, lasting, {}))).toEqual(TOO_NARROW);
    });
  });
}

test("typescript guards the routes of Express, which has read the body already", async ({ server }) => {
  const options = { issuer: server.address, audience: `${server.address}/gateway/shop` };
  const answer = (request, response) => response.json(callerOf(request.auth).agents);
  const app = createMcpExpressApp();
  app.post("/mcp", requireToken(options), answer);
  app.use("/functions/:name", requireToken({ ...options, protocol: "functions" }), answer);
  const tools = await listen(app);
  const token = await server.agentToken("reader", "tool:read_record");
  const ask = (name) => [
    post(`${tools.url}/mcp`, token, toolCall({ name })),
    post(`${tools.url}/functions/${name}`, token, {}),
  ];
  for (const allowed of ask("read_record")) expect(await (await allowed).json()).toEqual(["reader"]);
  for (const refused of ask("export_record")) expect(await answerTo(refused)).toEqual(TOO_NARROW);
  tools.stop();
});
