// Runs each real program against the stand-in model and a real Whosent, with every route switched on.
import { expect } from "@playwright/test";
import { BINARY } from "../support/installation.js";
import { saveCapture } from "./capture.js";
import { compare } from "./compare.js";
import { launch, trustCodexHooks, withCodex } from "./launch.js";
import { Machine } from "./machine.js";
import { startModel } from "./model.js";
import { test as base } from "./office.js";
import { RUNS } from "./runs.js";
import { startTap } from "./tap.js";

const test = base.extend({
  machine: async ({}, use) => {
    const machine = new Machine();
    await use(machine);
    machine.remove();
  },
});

for (const run of RUNS) {
  const isFramework = run.program === "framework";
  test(run.name, { tag: isFramework && !run.isGrpc ? "@on-request" : "@always" }, async ({ office, machine }) => {
    const system = await office.newSystem(run);
    const [model, tap] = await Promise.all([startModel(run.scripts(machine.work)), startTap(system.url)]);
    const earlierRequests = office.company.tools.requests.length;
    if (!isFramework) await machine.connect(system);
    const to = { ...system, model: model.url, telemetry: run.isGrpc ? system.url : tap.url };
    const output = await launch(run, machine, to).finally(() => [model, tap].forEach((server) => server.stop()));

    if (process.env.WHOSENT_TEST_CAPTURES) {
      const messages = office.company.tools.requests.slice(earlierRequests).map((request) => request.body);
      const calls = messages.filter((message) => message?.method === "tools/call").map((message) => message.params);
      saveCapture(run, machine, tap.exports, calls);
    }
    expect(output).not.toMatch(/warning.*hook|hook.*(failed|error|timed out)/i);
    // Any other answer is a refusal, or tells of something that was not understood.
    expect.soft(tap.exports.map((one) => one.answer).filter((answer) => !/^200 ({})?$/.test(answer))).toEqual([]);
    if (isFramework) return compare(await office.records(system), run, ["traces"]);
    await machine.flush();
    compare(
      await office.records(system),
      run,
      run.routes.filter((route) => route !== "import"),
    );
    expect.soft(await machine.import(system)).not.toMatch(/not understood|unknown/i);
    compare(await office.records(system), run, run.routes);
  });
}

test("doctor asks the real Codex whether it trusts the hooks", { tag: "@always" }, async ({ office, machine }) => {
  const proxy = await startModel({});
  const doctor = () => machine.attempt(BINARY, ["doctor"], { env: withCodex(proxy.url) });
  await machine.connect(await office.newSystem(RUNS[0]));
  machine.write("home/.codex/config.toml", "analytics = { enabled = false }\nfeatures = { plugins = false }\n");

  const untrusted = await doctor();
  await trustCodexHooks(machine, proxy.url);
  const trusted = await doctor();
  proxy.stop();

  expect(untrusted).toEqual({ status: 1, output: expect.stringContaining("trust them under /hooks") });
  expect(trusted).toEqual({ status: 0, output: expect.stringContaining("This machine is being recorded.") });
});
