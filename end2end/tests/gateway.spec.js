// The gateway between the official MCP SDKs, and before the example tool servers.
import { join } from "node:path";
import { decodeJwt } from "jose";
import { call, post, toolCall } from "../support/company.js";
import { callWithModernClient, startExample } from "../support/examples.js";
import { expect, test } from "../support/fixtures.js";

const outcomes = async (company) =>
  (await company.records("tool_result")).map(({ facts }) => [facts.tool, facts.outcome]);

test("a call is on record before its tool runs, and its reply is streamed", async ({ company }) => {
  const client = await company.connect(await company.serviceToken());
  let onprogress;
  const progressed = new Promise((resolve) => (onprogress = resolve));
  const report = client.callTool({ name: "slow_report" }, undefined, { onprogress });
  await progressed;
  const [running] = await company.records("tool_call");
  expect(running).toMatchObject({
    outcome: null,
    person: null,
    facts: { attribution: "none", agents: ["researcher"] },
  });
  company.tools.release();
  expect((await report).content[0].text).toBe("The report is ready");
  expect((await company.records("tool_call"))[0].outcome).toBe("success");
});

test("an upstream that fails, hangs or is gone gives a recorded error", async ({ company }) => {
  const token = await company.serviceToken();
  const client = await company.connect(token, company.addUpstream("crm", "--mcp", company.tools.url, "--timeout", "2"));
  await call(client, "fail");
  await expect(call(client, "hang")).rejects.toThrow("did not answer within 2 seconds");
  const cancel = new AbortController();
  const report = client.callTool({ name: "slow_report" }, undefined, {
    signal: cancel.signal,
    onprogress: () => cancel.abort(),
  });
  await expect(report).rejects.toThrow();
  await expect.poll(() => outcomes(company)).toHaveLength(3);
  const broken = company.addUpstream("broken", "--", process.execPath, "missing.js");
  await expect(company.connect(token, broken)).rejects.toThrow("command has ended");
  const gone = await startExample("rust", company.whosent.address);
  await gone.stop();
  const answer = await post(company.addUpstream("gone", "--mcp", gone.url), token, toolCall({ name: "read_record" }));
  expect((await answer.json()).error.message).toContain("the upstream failed");
  expect(await outcomes(company)).toEqual([
    ["fail", "error"],
    ["hang", "timeout"],
    ["slow_report", "cancelled"],
    ["read_record", "error"],
  ]);
});

test("a bad, expired or misdirected token gets the standard 401, and no tool is called", async ({ company }) => {
  const { provider, crm } = company;
  const own = await company.serviceToken();
  await call(await company.connect(own), "read_record", { id: "1" });
  const claims = { sub: "alice", aud: crm, act: { sub: "planner" } };
  const unsigned = `${btoa('{"alg":"none"}').replaceAll("=", "")}.${own.split(".")[1]}.`;
  const metadata = `resource_metadata="${company.at("/.well-known/oauth-protected-resource/gateway/shop/crm")}"`;
  for (const token of [
    "nonsense",
    unsigned,
    `${own.slice(0, -8)}AAAAAAAA`,
    company.tools.calls[0].authorization.slice("Bearer ".length),
    await provider.mint({ ...claims, exp: 1 }),
    await provider.mint({ ...claims, aud: company.at("/gateway/shop/other") }),
    await provider.mint({ ...claims, nonce: "an ID token" }),
  ]) {
    const answer = await post(crm, token, toolCall({ name: "read_record" }));
    expect([answer.status, answer.headers.get("www-authenticate")]).toEqual([
      401,
      `Bearer error="invalid_token", ${metadata}`,
    ]);
  }
  expect((await post(crm, null, toolCall({ name: "read_record" }))).headers.get("www-authenticate")).toBe(
    `Bearer ${metadata}`,
  );
  expect(company.tools.calls).toHaveLength(1);
  expect((await company.records("tool_call")).map((record) => record.outcome)).toEqual(["success", "denied", "denied"]);
});

test("a request in which an upstream could find another call is refused", async ({ company }) => {
  const [token, read] = [await company.serviceToken(), toolCall({ name: "read_record" })];
  for (const [body, headers] of [
    [[read]],
    [JSON.stringify(read).replace('"name"', '"name":"export_record","name"')],
    [toolCall({ name: "read_record", Name: "export_record" })],
    [{ ...read, method: "ping", Method: "tools/call" }],
    [{ jsonrpc: "2.0", id: 0, method: "ping", params: 5, result: { action: "accept", content: { id: "99" } } }],
    [toolCall({ name: "x tool:export_record" })],
    [toolCall({ name: "read_record", arguments: { "$serde_json::private::RawValue": "{}" } })],
    [read, { "mcp-name": "export_record" }],
    [{ ...read, method: "ping" }, { "mcp-method": "tools/call" }],
  ]) {
    expect((await post(company.crm, token, body, headers)).status).toBe(400);
  }
  expect(company.tools.requests).toEqual([]);
});

test("if the ledger cannot write, the call does not run", async ({ company }) => {
  const client = await company.connect(await company.serviceToken());
  company.whosent.sql("CREATE TRIGGER full BEFORE INSERT ON records BEGIN SELECT RAISE(FAIL, 'disk full'); END");
  await expect(call(client, "read_record", { id: "1" })).rejects.toThrow("the server failed");
  expect(company.tools.calls).toEqual([]);
});

test("a tool is sent a stored credential, or a token exchanged at the provider", async ({ company }) => {
  const { tools, provider } = company;
  const token = await company.serviceToken();
  const stored = ["--credential-name", "Authorization", "--credential-file", company.file("key", "Bearer k-123\r\n")];
  for (const credential of [stored, ["--exchange-at", "corp", "--scope", "crm"]]) {
    const client = await company.connect(token, company.addUpstream("crm", "--mcp", tools.url, ...credential));
    await call(client, "read_record", { id: "1" });
  }
  expect(tools.calls[0].authorization).toBe("Bearer k-123");
  expect(decodeJwt(tools.calls[1].authorization.slice(7))).toMatchObject({
    iss: provider.issuer,
    aud: tools.url,
    scope: "crm",
  });
  expect(JSON.stringify(tools.requests)).not.toContain(token);
  expect(company.whosent.run("upstream", "list")).not.toContain("k-123");
});

test("a command on standard input and output serves each session apart", async ({ company }) => {
  const credential = ["--credential-name", "TOOL_SECRET", "--credential-file", company.file("key", "abc")];
  const command = [process.execPath, join(import.meta.dirname, "../support/stdio-tools.js")];
  const [url, token] = [company.addUpstream("local", ...credential, "--", ...command), await company.serviceToken()];
  const [one, other] = await Promise.all([company.connect(token, url), company.connect(token, url)]);
  expect(JSON.parse(await call(one, "read_secret"))).toEqual({ secretLength: 3, seesWhosent: false });
  let onprogress;
  const progressed = new Promise((resolve) => (onprogress = resolve));
  const report = one.callTool({ name: "slow_report" }, undefined, { onprogress });
  await progressed;
  // In the stand-in, a read releases the reports of its own process.
  await call(other, "read_record", { id: "1" });
  expect(await outcomes(company)).not.toContainEqual(["slow_report", "success"]);
  await call(one, "read_record", { id: "2" });
  expect((await report).content[0].text).toBe("The report is ready");
});

test("the Python SDK speaks revision 2026-07-28 through the gateway", async ({ company }) => {
  const example = await startExample("python", company.whosent.address);
  company.closeLater(example.stop);
  const [url, token] = [company.addUpstream("py", "--mcp", example.url), await company.serviceToken()];
  const { revision, result } = await callWithModernClient(url, token, "read_record", { id: "7" });
  expect([revision, result.structuredContent]).toEqual([
    "2026-07-28",
    { id: "7", person: null, agents: ["researcher"] },
  ]);
  expect(await outcomes(company)).toEqual([["read_record", "success"]]);
  expect((await post(example.url, token, toolCall({ name: "read_record" }))).status).toBe(401);
});

test("the TypeScript example learns the person from the gateway, and takes no call round it", async ({
  company,
  page,
}) => {
  const example = await startExample("typescript", company.whosent.address);
  company.closeLater(example.stop);
  company.addUpstream("crm", "--mcp", example.url);
  const planner = await company.planner(page);
  const token = await company.exchange("Whosent", planner.tokens().access_token);
  const { structuredContent } = await (
    await company.connect(token)
  ).callTool({ name: "read_record", arguments: { id: "7" } });
  expect(structuredContent).toEqual({ id: "7", person: "alice", agents: [planner.clientId, "researcher"] });
  expect((await post(example.url, token, toolCall({ name: "read_record" }))).status).toBe(401);
});

test("function calls in OpenAI's and Anthropic's forms reach the Rust example", async ({ company }) => {
  const example = await startExample("rust", company.whosent.address);
  company.closeLater(example.stop);
  const [url, token] = [company.addUpstream("fn", "--functions", example.url), await company.serviceToken()];
  const [name, text] = ["read_record", '{"id":7}'];
  const content = '{"agents":["researcher"],"id":7,"person":null}';
  for (const [sent, expected] of [
    [
      { type: "function", id: "c1", function: { name, arguments: text } },
      { role: "tool", tool_call_id: "c1", content },
    ],
    [
      { type: "function_call", id: "fc", call_id: "c2", name, arguments: text },
      { type: "function_call_output", call_id: "c2", output: content },
    ],
    [
      { type: "tool_use", id: "c3", name, input: { id: 7 } },
      { type: "tool_result", tool_use_id: "c3", content, is_error: false },
    ],
    [
      { type: "tool_use", id: "c4", name: "absent", input: {} },
      { type: "tool_result", tool_use_id: "c4", content: "", is_error: true },
    ],
  ]) {
    expect(await (await post(url, token, sent)).json()).toEqual(expected);
  }
  expect((await post(url, token, { type: "tool_use", name: "../admin", input: {} })).status).toBe(400);
  expect((await company.records("tool_call")).map(({ facts, outcome }) => `${facts.call_id} ${outcome}`)).toEqual([
    "c1 success",
    "c2 success",
    "c3 success",
    "c4 error",
  ]);
  for (const direct of [token, null]) expect((await post(`${example.url}/${name}`, direct, text)).status).toBe(401);
});

test("an agent revokes its token where the metadata says", async ({ company }) => {
  const token = await company.serviceToken();
  const client = await company.connect(token);
  const metadata = await (await fetch(company.at("/.well-known/oauth-authorization-server"))).json();
  const revoke = (client_secret) =>
    fetch(metadata.revocation_endpoint, {
      method: "POST",
      body: new URLSearchParams({ token, client_id: "researcher", client_secret }),
    });
  expect((await revoke("wrong")).status).toBe(401);
  await call(client, "read_record", { id: "1" });
  expect((await revoke(company.researcherSecret)).status).toBe(200);
  await expect(call(client, "read_record", { id: "2" })).rejects.toThrow("was revoked");
});

test("no token from before a restore works after it", async ({ company }) => {
  const token = await company.serviceToken();
  await company.whosent.restoreInPlace();
  await expect(company.connect(token)).rejects.toThrow("before the database was restored");
  expect(await call(await company.connect(await company.serviceToken()), "read_record", { id: "1" })).toBe("Record 1");
});
