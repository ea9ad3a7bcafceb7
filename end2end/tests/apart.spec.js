// Behind one stored credential, callers stay apart, and all that they send a tool is on record.
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { CallToolResultSchema, CreateTaskResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { call, post, toolCall } from "../support/company.js";
import { callWithModernClient, referenceServer, startExample } from "../support/examples.js";
import { expect, test } from "../support/fixtures.js";
import { startTaskServer } from "../support/task-server.js";
import { Tools } from "../support/tools.js";

const SECRET = "k-7f3a/91c+d0e2";
const STATELESS = { "mcp-protocol-version": "2026-07-28" };
const STAND_IN = [process.execPath, join(import.meta.dirname, "../support/stdio-tools.js")];

const stored = (company, name, value) => ["--credential-name", name, "--credential-file", company.file("key", value)];
const shared = (company, url) =>
  company.addUpstream(
    "crm",
    "--mcp",
    url,
    "--allow",
    "agent:other",
    ...stored(company, "Authorization", `Bearer ${SECRET}`),
  );
const accept = (content) => () => ({ action: "accept", content });
const causes = async (company, kind) => (await company.records(kind)).map(({ facts }) => facts.refs[0]);

function scratchFolder(company) {
  const folder = mkdtempSync(join(tmpdir(), "files-"));
  company.closeLater(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** The headers of a new session, for requests that are made by hand. */
async function sessionOf(company, token, url) {
  const { transport } = await company.connect(token, url);
  return { "mcp-session-id": transport.sessionId, "mcp-protocol-version": transport.protocolVersion };
}

/** What the stream brings within two seconds. */
async function resume(url, { token, headers }, lastEvent) {
  const all = { ...headers, authorization: `Bearer ${token}`, accept: "text/event-stream", "last-event-id": lastEvent };
  const [answer, pieces] = [await fetch(url, { headers: all }), []];
  const sink = new WritableStream({ write: (piece) => void pieces.push(piece) });
  await answer.body.pipeTo(sink, { signal: AbortSignal.timeout(2000) }).catch(() => {});
  return Buffer.concat(pieces).toString();
}

/** Alice lets the planner export record 42, and no other. Returns its token. */
async function directedToExport(company, page, url) {
  const choose = async (page) => {
    await page.getByLabel("confirm_export", { exact: true }).check();
    await page.getByLabel("Only on the resource, for confirm_export").fill("crm/42");
  };
  return (await company.planner(page, choose, { url })).tokens().access_token;
}

test("a session is its caller's alone", async ({ company }) => {
  const url = shared(company, company.tools.url);
  const [token, others] = [await company.serviceToken(), await company.newAgentsToken("other")];
  const client = await company.connect(token, url);
  await call(client, "read_record", { id: "1" });
  const read = toolCall({ name: "read_record", arguments: { id: "2" } });
  for (const session of [client.transport.sessionId, company.tools.requests.at(-1).headers["mcp-session-id"]]) {
    const headers = { "mcp-session-id": session };
    expect((await post(url, others, read, headers)).status).toBe(404);
    const ending = await fetch(url, { method: "DELETE", headers: { ...headers, authorization: `Bearer ${others}` } });
    expect(ending.status).toBe(404);
  }
  expect(await call(client, "read_record", { id: "3" })).toBe("Record 3");
  expect(company.tools.calls.map((one) => one.arguments.id)).toEqual(["1", "3"]);
});

test("a task is its caller's alone, and its cancellation is on record", async ({ company }) => {
  const url = shared(company, company.tools.url);
  const own = await company.connect(await company.serviceToken(), url);
  const other = await company.connect(await company.newAgentsToken("other"), url);
  const { task } = await own.request(
    { method: "tools/call", params: { name: "long_job", task: {} } },
    CreateTaskResultSchema,
  );
  expect((await other.experimental.tasks.listTasks()).tasks).toEqual([]);
  for (const method of ["getTask", "getTaskResult", "cancelTask"]) {
    await expect(other.experimental.tasks[method](task.taskId)).rejects.toThrow("no such task");
  }
  expect((await own.experimental.tasks.listTasks()).tasks).toMatchObject([{ taskId: task.taskId, status: "working" }]);
  expect(await company.calls()).toEqual(["long_job unknown null"]);
  await own.experimental.tasks.cancelTask(task.taskId);
  await own.experimental.tasks.getTask(task.taskId);
  expect(await company.calls()).toEqual(["long_job unknown cancelled"]);
  expect(await company.summaries("tool_input")).toEqual(["The agent asked to cancel the task."]);
  expect(await company.summaries("tool_result")).toEqual(["The tool began a task.", "The task was cancelled."]);
});

test("a real server's sampling, elicitation and task are recorded under their calls", async ({ company }) => {
  const url = company.addUpstream("all", "--", ...referenceServer("everything"));
  const client = await company.connect(await company.serviceToken(), url, {
    sampling: () => ({ role: "assistant", model: "stand-in", content: { type: "text", text: "Paris" } }),
    elicitation: accept({ interpretation: "snake" }),
  });
  await expect
    .poll(async () => (await client.listTools()).tools.map((tool) => tool.name))
    .toContain("simulate-research-query");
  expect(await call(client, "trigger-sampling-request", { prompt: "The capital of France?" })).toContain("Paris");
  const research = { name: "simulate-research-query", arguments: { topic: "python", ambiguous: true } };
  let last;
  for await (const message of client.experimental.tasks.callToolStream(research, CallToolResultSchema)) last = message;
  expect(last.result.content[0].text).toContain("python (snake)");

  expect(await company.calls()).toEqual([
    "trigger-sampling-request unknown success",
    "simulate-research-query unknown success",
  ]);
  expect(await company.summaries("tool_input")).toEqual([
    "The agent answered the upstream's request sampling/createMessage.",
    "The agent answered the upstream's request elicitation/create (accept).",
  ]);
  expect(await causes(company, "tool_input")).toEqual((await company.records("tool_call")).map(({ index }) => index));
});

test("an answer to a tool's question cannot take a call beyond its directive", async ({ company, page }) => {
  const token = await directedToExport(company, page, company.crm);
  const confirm = async (id) =>
    call(await company.connect(token, company.crm, { elicitation: accept({ id }) }), "confirm_export", { id: "42" });
  expect(await confirm("42")).toBe("Exported record 42");
  expect(await confirm("99")).toContain("the gateway withheld the answer");
  expect(await company.calls()).toEqual(
    ["authorised success", "authorised error", "unauthorised denied"].map((end) => `confirm_export ${end}`),
  );
  const unasked = { jsonrpc: "2.0", id: 0, result: { action: "accept", content: { id: "99" } } };
  expect((await post(company.crm, token, unasked)).status).toBe(400);
});

test("a call that is repeated with input counts once, and its state serves no other", async ({ company, page }) => {
  const server = await startExample("asking", company.whosent.address);
  company.closeLater(server.stop);
  const url = company.addUpstream("crm", "--mcp", server.url, "--resource-argument", "id");
  const token = await directedToExport(company, page, url);
  const confirm = (id) => callWithModernClient(url, token, "confirm_export", { id: "42" }, { id });
  const { revision, result } = await confirm("42");
  expect([revision, result.content[0].text]).toEqual(["2026-07-28", "Exported record 42, first given as 42"]);
  expect(await company.calls()).toEqual(["confirm_export authorised success"]);
  const [input] = await company.records("tool_input");
  expect([input.facts.refs[0], input.parts]).toEqual([
    (await company.records("tool_call"))[0].index,
    expect.objectContaining({ digest: expect.anything() }),
  ]);
  expect((await confirm("99")).error.message).toContain("does not cover that resource");
  expect((await company.calls()).slice(1)).toEqual([
    "confirm_export authorised cancelled",
    "confirm_export unauthorised denied",
  ]);

  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {} } },
  };
  const send = async (token, more) => {
    const request = toolCall({ name: "confirm_export", arguments: { id: "42" }, _meta, ...more });
    const answer = await post(url, token, request, {
      ...STATELESS,
      "mcp-method": "tools/call",
      "mcp-name": "confirm_export",
    });
    return JSON.parse((await answer.text()).match(/\{.*\}/)[0]);
  };
  const { requestState, inputRequests } = (await send(token)).result;
  const repeat = { requestState, inputResponses: { [Object.keys(inputRequests)[0]]: accept({ id: "42" })() } };
  expect((await send(await company.serviceToken(), repeat)).error.message).toContain("was not given to the caller");
  expect((await send(token, repeat)).result.content[0].text).toContain("Exported");
  expect((await send(token, repeat)).error.message).toContain("or was used");
});

test("a task of the later revision takes its update, and gives its call an outcome", async ({ company }) => {
  const server = await startTaskServer();
  company.closeLater(server.stop);
  const [url, token] = [shared(company, server.url), await company.serviceToken()];
  const send = async (method, params, as = token) => {
    const headers = { ...STATELESS, "mcp-method": method, "mcp-name": params.name ?? params.taskId };
    return (await post(url, as, { jsonrpc: "2.0", id: 1, method, params }, headers)).json();
  };
  const { taskId } = (await send("tools/call", { name: "greet" })).result;
  const update = (name) => ({ taskId, inputResponses: { who: accept({ name })() } });
  expect((await send("tasks/update", update("Eve"), await company.newAgentsToken("other"))).error.code).toBe(-32602);
  expect((await send("tasks/get", { taskId })).result.status).toBe("input_required");
  expect((await send("tasks/update", update("Ada"))).result).toEqual({ resultType: "complete" });
  for (let poll = 0; poll < 2; poll++)
    expect((await send("tasks/get", { taskId })).result.result.content[0].text).toBe("Hello, Ada");
  expect(await company.calls()).toEqual(["greet unknown success"]);
  expect(await company.summaries("tool_result")).toEqual(["The tool began a task.", "The task was completed."]);
  expect(await company.summaries("tool_input")).toEqual([expect.stringContaining("updated the task with an answer")]);
});

test("a result that comes on a resumed stream is recorded once", async ({ company }) => {
  const tools = await Tools.start({ resumable: true });
  const client = await company.connect(await company.serviceToken(), shared(company, tools.url));
  company.closeLater(() => tools.stop());
  const answer = call(client, "hang_up");
  await expect.poll(() => tools.requests.some(({ headers }) => headers["last-event-id"])).toBe(true);
  tools.release();
  expect(await answer).toBe("Sent on the resumed stream");
  await call(client, "read_record", { id: "1" });
  expect(await company.calls()).toEqual(["hang_up unknown success", "read_record unknown success"]);
  expect(await company.records("tool_result")).toHaveLength(2);
});

test("a resumed stream replays a caller's own result, and no other's", async ({ company }) => {
  const server = await startExample("resumable", company.whosent.address);
  company.closeLater(server.stop);
  const url = shared(company, server.url);
  const read = async (token, id) => {
    const headers = await sessionOf(company, token, url);
    const answer = await (await post(url, token, toolCall({ name: "read_record", arguments: { id } }), headers)).text();
    return { token, headers, firstEvent: answer.match(/id: ?(\d+)/)[1] };
  };
  const other = await read(await company.newAgentsToken("other"), "own");
  const secret = await read(await company.serviceToken(), "secret");
  const replayed = await resume(url, other, other.firstEvent);
  expect([replayed.includes("Record own"), replayed.includes("Record secret")]).toEqual([true, false]);
  expect(await resume(url, other, secret.firstEvent)).not.toContain("Record secret");
});

test("two calls under one id each get their own outcome", async ({ company }) => {
  const token = await company.serviceToken();
  const headers = await sessionOf(company, token, company.crm);
  const report = await post(company.crm, token, toolCall({ name: "slow_report", arguments: {} }), headers);
  await post(company.crm, token, toolCall({ name: "hang", arguments: {} }), headers);
  await expect.poll(() => company.tools.calls).toHaveLength(2);
  company.tools.release();
  expect(JSON.parse((await report.text()).match(/\{.*\}/)[0])).toMatchObject({ id: 1, result: {} });
  expect(await company.calls()).toEqual(["slow_report unknown success", "hang unknown null"]);
});

test("a new agent does not inherit the tasks of a removed namesake", async ({ company }) => {
  const first = await company.connect(await company.newAgentsToken("other"), shared(company, company.tools.url));
  await first.request({ method: "tools/call", params: { name: "long_job", task: {} } }, CreateTaskResultSchema);
  company.whosent.run("agent", "remove", "other");
  const second = await company.connect(await company.newAgentsToken("other"), shared(company, company.tools.url));
  expect((await second.experimental.tasks.listTasks()).tasks).toEqual([]);
});

test("a caller who opens many sessions ends only their own", async ({ company }) => {
  const answerAll = `while read line; do n=$((n + 1)); echo '{"jsonrpc":"2.0","id":'$n',"result":{}}'; done`;
  const url = company.addUpstream("shell", "--allow", "agent:other", "--", "/bin/sh", "-c", answerAll);
  const [token, others] = [await company.serviceToken(), await company.newAgentsToken("other")];
  const begin = async (token) => {
    const answer = await post(url, token, { jsonrpc: "2.0", id: 1, method: "initialize" });
    await answer.text();
    return { "mcp-session-id": answer.headers.get("mcp-session-id") };
  };
  const [own, othersFirst] = [await begin(token), await begin(others)];
  for (let more = 0; more < 64; more++) await begin(others);
  const ping = async (token, session) =>
    (await post(url, token, { jsonrpc: "2.0", id: 2, method: "ping" }, session)).status;
  expect([await ping(token, own), await ping(others, othersFirst)]).toEqual([200, 404]);
});

test("the upstream is told to stop a call that has timed out", async ({ company }) => {
  const url = company.addUpstream("crm", "--mcp", company.tools.url, "--timeout", "2");
  await expect(call(await company.connect(await company.serviceToken(), url), "hang")).rejects.toThrow(
    "did not answer",
  );
  const sent = (method) => company.tools.requests.find(({ body }) => body?.method === method)?.body;
  await expect.poll(() => sent("notifications/cancelled")?.params.requestId).toBe(sent("tools/call").id);
});

test("a client's roots narrow what a real command touches from its first call, and never widen it", async ({
  company,
}) => {
  const folder = scratchFolder(company);
  mkdirSync(join(folder, "shared/project"), { recursive: true });
  const files = ["shared/private", "shared/project/notes", "outside"];
  for (const name of files) writeFileSync(join(folder, name), "text");
  const url = company.addUpstream("files", "--", ...referenceServer("filesystem"), join(folder, "shared"));
  const readableWith = async (root) => {
    const roots = () => ({ roots: [{ uri: pathToFileURL(join(folder, root)).href }] });
    const client = await company.connect(await company.serviceToken(), url, { roots });
    const texts = await Promise.all(files.map((name) => call(client, "read_text_file", { path: join(folder, name) })));
    return files.filter((_, at) => texts[at] === "text");
  };
  expect(await readableWith("shared/project")).toEqual(["shared/project/notes"]);
  expect(await readableWith(".")).toEqual(["shared/private", "shared/project/notes"]);
  expect(await company.summaries("tool_input")).toEqual(
    Array(2).fill("The agent answered the upstream's request roots/list."),
  );
});

test("a command whose arguments name no folder gets roots only within those that the operator names", async ({
  company,
}) => {
  const folder = scratchFolder(company);
  mkdirSync(join(folder, "shared"));
  const files = ["shared/notes", "outside"];
  for (const name of files) writeFileSync(join(folder, name), "text");
  const readableWith = async (...words) => {
    const url = company.addUpstream("files", ...words, "--", ...referenceServer("filesystem"));
    const roots = () => ({ roots: [{ uri: pathToFileURL(folder).href }] });
    const client = await company.connect(await company.serviceToken(), url, { roots });
    const texts = await Promise.all(files.map((name) => call(client, "read_text_file", { path: join(folder, name) })));
    return files.filter((_, at) => texts[at] === "text");
  };
  expect(await readableWith()).toEqual([]);
  expect(await readableWith("--roots-within", join(folder, "shared"))).toEqual(["shared/notes"]);
  expect(company.whosent.run("upstream", "list")).toMatch(/takes roots within \S+shared;/);
  await expect(readableWith("--roots-within", join(folder, "missing"))).rejects.toThrow("a folder that exists");
});

test("no upstream gives away the credential that it was sent", async ({ company }) => {
  const token = await company.serviceToken();
  const shown = async (url, tool) => JSON.parse(await call(await company.connect(token, url), tool));
  expect((await shown(company.crm, "show_credential")).authorization).toBe("[credential removed]");
  expect((await shown(shared(company, company.tools.url), "show_credential")).authorization).toBe(
    "[credential removed]",
  );
  const url = company.addUpstream("all", ...stored(company, "API_KEY", SECRET), "--", ...referenceServer("everything"));
  expect((await shown(url, "get-env")).API_KEY).toBe("[credential removed]");
});

test("a command cannot read the keys or the database, unless the operator says so", async ({ company }) => {
  const [data, folder] = [company.whosent.folder, scratchFolder(company)];
  symlinkSync(data, join(folder, "link"));
  writeFileSync(join(folder, "plain"), "");
  const guarded = [
    join(data, "keys/signing.key"),
    join(data, "whosent.db"),
    join(folder, "link/whosent.db"),
    "/proc/PARENT/environ",
    `/proc/PARENT/root${data}/whosent.db`,
  ];
  const attempts = async (...words) => {
    const client = await company.connect(
      await company.serviceToken(),
      company.addUpstream("local", ...words, "--", ...STAND_IN),
    );
    return (await call(client, "try_files", { paths: [join(folder, "plain"), ...guarded] })).split(" ");
  };
  const sandboxed = await attempts();
  test.skip(company.lacksSandbox === true, "this system has no Landlock, and the command was refused for that");
  expect(sandboxed).toEqual(["read", ...guarded.map(() => "EACCES")]);
  expect(await attempts("--no-sandbox")).toEqual(["read", ...guarded.map(() => "read")]);
  expect(company.whosent.run("upstream", "list")).toContain("runs outside the sandbox");
});
