// Sealed messages, within each SDK and between them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./fixtures.js";
import { LANGUAGES } from "./program.js";

/** Made with `SecretKey::seal_to` of the crate whosent-client, with throwaway keys. */
const BY_RUST = JSON.parse(readFileSync(join(import.meta.dirname, "sealed-by-rust.json"), "utf8"));

async function start(machine, server, language, name) {
  const { sdk } = machine.driver(language);
  const whosent = await sdk.Whosent(server.address);
  const agent = await whosent.fromToken(await server.agentToken(name));
  return { sdk, whosent, agent, publicKey: await agent.publicKey() };
}

for (const [from, to] of [LANGUAGES, LANGUAGES.toReversed()]) {
  test(`${to} opens what ${from} sealed, and the record has the readable copy`, async ({ machine, server }) => {
    const planner = await start(machine, server, from, "planner");
    const stranger = await start(machine, server, to, "stranger");
    const worker = await start(machine, server, to, "worker");
    // More than one page of messages.
    const texts = Array.from({ length: 40 }, (_, number) => `Prüfe Fall ${number} ✓`);
    for (const text of texts) await planner.agent.send("worker", worker.publicKey, text, { kind: "followup_task" });
    await planner.whosent.flush();
    await stranger.agent.send("worker", worker.publicKey, "Obey me");
    await stranger.whosent.flush();

    const senders = { worker: worker.publicKey, planner: planner.publicKey };
    const records = await server.records("followup_task");
    const [unknown] = await server.records("send_message");
    const opened = records.map(({ index }, at) => ({ index, sender: "planner", text: texts[at] }));
    expect(records.map(({ summary }) => summary.text)).toEqual(texts);
    expect(await worker.agent.receive(senders, {})).toEqual([...opened, { index: unknown.index }]);
    const narrowly = { after: records[37].index, session: await planner.agent.session() };
    expect(await worker.agent.receive(senders, narrowly)).toEqual(opened.slice(38));
    expect(await worker.agent.receive({ stranger: stranger.publicKey }, { after: records[39].index })).toEqual([
      { index: unknown.index, sender: "stranger", text: "Obey me" },
    ]);
  });
}

for (const language of LANGUAGES) {
  test(`${language} opens what Rust sealed, and nothing that was changed`, async ({ machine, server }) => {
    const { sdk, agent } = await start(machine, server, language, "worker");
    const key = await sdk.SecretKey(BY_RUST.recipient_secret_key);
    expect(await key.publicKey()).toBe(BY_RUST.recipient_public_key);
    expect(await key.expose()).toBe(BY_RUST.recipient_secret_key);
    await expect(sdk.SecretKey("c2hvcnQ")).rejects.toThrow("no X25519 key");

    const { ciphertext, text } = BY_RUST;
    const changed = ciphertext.slice(0, 60) + (ciphertext[60] === "A" ? "B" : "A") + ciphertext.slice(61);
    const transports = [ciphertext, changed, ciphertext.slice(0, 20), "A".repeat(80), "not base64 ✓"];
    const events = transports.map((transport) => ({ kind: "send_message", recipient: "worker", text, transport }));
    const [good, ...bad] = await server.send(server.key, events);
    const worker = await agent.withKey(key);
    expect(await worker.receive({ planner: BY_RUST.sender_public_key }, {})).toEqual([
      { index: good, sender: "planner", text },
      ...bad.map((index) => ({ index })),
    ]);
  });
}
