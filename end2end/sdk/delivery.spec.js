// Batches, retries and receipts, and that no event is lost in silence.
import { createPublicKey, verify } from "node:crypto";
import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PYTHON_SDK } from "../support/examples.js";
import { PYTHON_WITH_SDKS } from "../support/installation.js";
import { expect, test } from "./fixtures.js";
import { LANGUAGES } from "./program.js";

const numbered = (count) => Array.from({ length: count }, (_, number) => `Prompt ${number}`);

/** A verifier key ends with the base64 of an algorithm's byte and the Ed25519 key. */
function logKey(server) {
  const encoded = server.run("key", "show", "--system", "shop").split("+").slice(2).join("+");
  const x = Buffer.from(encoded, "base64").subarray(1).toString("base64url");
  return createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
}

for (const language of LANGUAGES) {
  async function start(machine, url, options) {
    const program = machine.driver(language);
    const whosent = await program.sdk.Whosent(url, options);
    const agent = await whosent.agent("triage", "ada@example.com");
    return { program, whosent, agent };
  }

  test.describe(language, () => {
    test("an event gets a receipt that the log signed, and the receipt is kept", async ({ machine, server }) => {
      const { program, whosent, agent } = await start(machine, server.address, { key: server.key });
      const prompt = await agent.record("prompt", { text: "Erstatte 17 für Zoë" });
      const billing = await (await agent.withSession("chat-7")).delegate("billing");
      const call = await billing.record("tool_call", { tool: "refund", caused_by: await prompt.id() });
      const receipts = [await prompt.receipt(), await call.receipt()];
      await whosent.close();

      const [record] = await server.records("tool_call");
      expect(record).toMatchObject({
        index: receipts[1].index,
        person: { subject: "ada@example.com" },
        facts: { agents: ["triage", "billing"], session: "chat-7", attribution: "asserted", refs: [receipts[0].index] },
      });
      expect(await server.texts()).toEqual(["Erstatte 17 für Zoë"]);
      for (const { header, signature } of receipts) {
        const signed = Buffer.from(`whosent-record/v1\n${header}`);
        expect(verify(null, signed, logKey(server), Buffer.from(signature, "base64"))).toBe(true);
      }
      expect(machine.kept("receipts")).toEqual(receipts);
      expect(machine.kept("queue")).toEqual([]);
      expect(program.log).toBe("");
      await expect(agent.record("prompt", { text: "Late" })).rejects.toThrow("the client is closed");
    });

    test("events wait out an outage, and then go in order and in batches", async ({ machine, server, relay }) => {
      const { program, whosent, agent } = await start(machine, relay.url, { key: server.key });
      await server.kill();
      for (const text of numbered(700)) await agent.record("prompt", { text });
      await expect.poll(() => program.log).toContain("will be sent again");
      await expect(whosent.flush(0)).rejects.toMatchObject({ name: "UndeliveredError", failed: 0, waiting: 700 });

      await server.start();
      await whosent.flush();
      expect(await server.texts()).toEqual(numbered(700));
      expect(relay.seen.map(({ body }) => JSON.parse(body).length)).toEqual([500, 200]);
    });

    test("refused events are set aside and reported, and their batch is recorded", async ({ machine, server }) => {
      const { program, whosent, agent } = await start(machine, server.address, { key: server.key });
      await (await agent.record("prompt", { id: "taken", text: "First" })).receipt();
      // So that all of them are in one batch.
      await server.kill();
      await agent.record("prompt", { text: "Second" });
      const malformed = await agent.record("prompt", { text: "Malformed", time: "yesterday" });
      await agent.record("prompt", { text: "Third" });
      const conflicting = await agent.record("prompt", { id: "taken", text: "Conflicting" });
      await agent.record("prompt", { text: "Fourth" });
      await server.start();

      await expect(whosent.flush()).rejects.toMatchObject({ name: "UndeliveredError", failed: 2, waiting: 0 });
      await expect(malformed.receipt()).rejects.toMatchObject({ status: 400, detail: expect.stringContaining("time") });
      await expect(conflicting.receipt()).rejects.toMatchObject({ name: "RefusedError", status: 409 });
      expect(await server.texts()).toEqual(["First", "Second", "Third", "Fourth"]);
      expect(machine.kept("refused").map(({ text }) => text)).toEqual(["Malformed", "Conflicting"]);
      expect(machine.kept("queue")).toEqual([]);
      await expect.poll(() => program.log.match(/were not recorded, and are kept in \S+refused/g)).toHaveLength(2);
      await whosent.close();
    });

    test("an event is sent again after a 429", async ({ machine, server }) => {
      const { program, whosent, agent } = await start(machine, server.address, { key: server.key });
      const release = await server.keepBusy();
      await agent.record("prompt", { text: "Patient", arguments: "x".repeat(64 << 10) });
      await expect.poll(() => program.log).toContain("will be sent again: Whosent answered 429");
      release();
      await whosent.flush();
      expect(await server.texts()).toEqual(["Patient"]);
    });

    test("an event whose answer was lost is recorded once", async ({ machine, server, relay }) => {
      const { agent } = await start(machine, relay.url, { key: server.key });
      relay.dropsAnswers = true;
      const pending = await agent.record("prompt", { text: "Once" });
      await expect.poll(() => server.texts()).toEqual(["Once"]);
      await expect.poll(() => relay.seen.length).toBeGreaterThan(0);
      await expect(pending.receipt(0)).rejects.toMatchObject({ name: "TimeoutError" });
      relay.dropsAnswers = false;
      const receipt = await pending.receipt();
      expect(receipt.duplicate).toBe(true);
      expect((await server.records("prompt")).map(({ index }) => index)).toEqual([receipt.index]);
    });

    test("a process that ends without closing delivers its events first", async ({ machine, server }) => {
      const { program, agent } = await start(machine, server.address, { key: server.key, closeTimeoutMs: 120_000 });
      await server.kill();
      for (const text of numbered(3)) await agent.record("prompt", { text });
      await Promise.all([program.finish(), server.start()]);
      expect(await server.texts()).toEqual(numbered(3));
      expect(machine.kept("queue")).toEqual([]);
    });

    const endings = {
      ends: (program) => program.finish(),
      exits: (program) => expect(program.sdk.exit(0)).rejects.toThrow("the program ended"),
      "is killed": (program) => program.kill(),
    };
    for (const [ending, end] of Object.entries(endings)) {
      test(`what a process leaves when it ${ending} in an outage is sent by the next`, async ({ machine, server }) => {
        const { program, agent } = await start(machine, server.address, { key: server.key, closeTimeoutMs: 0 });
        await server.kill();
        for (const text of numbered(3)) await agent.record("prompt", { text });
        await end(program);
        if (ending !== "is killed") await expect.poll(() => program.log).toContain("3 events were not recorded");
        expect(JSON.stringify(machine.kept("queue"))).not.toContain(server.key);

        await server.start();
        const { whosent } = await start(machine, server.address, { key: server.key });
        await whosent.close();
        expect(await server.texts()).toEqual(numbered(3));
        expect(machine.kept("queue")).toEqual([]);
      });
    }

    test("a wrong key is reported, and no other key sends its events", async ({ machine, server }) => {
      const wrong = await start(machine, server.address, { key: "mistyped" });
      const pending = await wrong.agent.record("prompt", { text: "Stranded" });
      await expect(pending.receipt()).rejects.toMatchObject({ name: "RefusedError", status: 401 });
      await expect(wrong.whosent.close()).rejects.toMatchObject({ name: "UndeliveredError", failed: 1 });

      const { program, whosent } = await start(machine, server.address, { key: server.key });
      await whosent.close();
      await expect.poll(() => program.log).toContain("1 events of other credentials still wait");
      expect(await server.texts()).toEqual([]);
      expect(machine.kept("queue")).toMatchObject([{ text: "Stranded" }]);
    });

    test("a key with a line break in it is reported, and not logged", async ({ machine, server }) => {
      const { program, agent } = await start(machine, server.address, { key: `${server.key}\nmore` });
      await expect((await agent.record("prompt", { text: "Hello" })).receipt()).rejects.toThrow("no header can");
      await program.finish();
      expect(program.log).toContain("1 events were not recorded");
      expect(program.log).not.toContain(server.key);
    });

    test("a damaged file is set aside, and the others are sent", async ({ machine, server }) => {
      const options = { key: server.key, folder: "state" };
      const { program, agent } = await start(machine, server.address, options);
      await server.kill();
      for (const text of numbered(3)) await agent.record("prompt", { text });
      await program.kill();
      const queue = join(machine.home, "state/queue");
      const [emptied, cut] = readdirSync(queue).sort();
      writeFileSync(join(queue, emptied), "");
      writeFileSync(join(queue, cut), '{"kind":"pro');
      expect(statSync(queue).mode & 0o077).toBe(0);

      await server.start();
      const { whosent } = await start(machine, server.address, options);
      await expect(whosent.close()).rejects.toMatchObject({ failed: 2, waiting: 0 });
      expect(await server.texts()).toEqual(["Prompt 2"]);
      expect(readdirSync(join(machine.home, "state/refused")).sort()).toEqual([emptied, cut]);
    });

    test("a full queue and an oversized event are refused at once", async ({ machine, server }) => {
      const { agent } = await start(machine, server.address, { key: server.key, maxQueued: 2 });
      await server.kill();
      await expect(agent.record("prompt", { text: "x".repeat(16 << 20) })).rejects.toThrow("at most 16 MiB");
      for (const text of numbered(2)) await agent.record("prompt", { text });
      await expect(agent.record("prompt", { text: "More" })).rejects.toMatchObject({ name: "QueueFullError" });
      expect(machine.kept("queue").map(({ text }) => text)).toEqual(numbered(2));
    });

    test("a receipt's warning is logged", async ({ machine, server }) => {
      const { program, agent } = await start(machine, server.address, { key: server.key });
      const { warnings } = await (await agent.record("reply", { text: "Done", caused_by: "nothing" })).receipt();
      expect(warnings).toEqual([expect.stringContaining("caused_by")]);
      await expect.poll(() => program.log).toContain(warnings[0]);
    });
  });
}

test("python refuses to queue in a forked process, where nothing would send", async ({ machine, server }) => {
  const code = `
import os, sys, whosent
agent = whosent.Whosent(sys.argv[1], key=sys.argv[2]).agent("triage")
agent.record("prompt", text="Parent" if os.fork() else "Child")
os.wait()`;
  const program = machine.run([PYTHON_WITH_SDKS, "-c", code, server.address, server.key], { env: PYTHON_SDK });
  await program.finish();
  expect(program.log).toContain("a client does not survive a fork");
  expect(await server.texts()).toEqual(["Parent"]);
});
