// "What was this sub-agent told?", from each way that a session gets in, and the ways that it gets out.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { expect, sample, test } from "../support/fixtures.js";
import { BINARY, PYTHON_WITH_SDKS } from "../support/installation.js";
import { acceptInvitation, download, heading, live, open, signIn } from "../support/steps.js";

const tree = (page) => page.getByRole("navigation", { name: "Agents" });
const told = (page) => page.getByLabel("What it was told");
const rating = (page, name) => page.locator(".ratings li", { hasText: name }).locator(".badge");
const script = (name) => join(import.meta.dirname, "../support", name);

async function openFirstSession(page) {
  await page.locator("table.sessions tbody tr a").first().click();
  await expect(heading(page)).toHaveText("Session");
}

async function enterAs(page, fresh, role) {
  await acceptInvitation(page, fresh.run("user", "add", "ines", "--role", role));
}

test("a readable tree says what a sub-agent was told, and a call leads to its instruction", async ({ page, demo }) => {
  await signIn(page, demo, "auditor", "/systems/lending/sessions?tool=fetch_credit_report");
  await openFirstSession(page);
  await page.getByRole("button", { name: "Open the text" }).click();
  await expect(page.getByRole("button", { name: "Open the text" })).toHaveCount(0);
  await expect(rating(page, "Audit")).toHaveText("Pass");
  await tree(page).getByRole("link", { name: "credit-analyst" }).click();
  await expect(told(page)).toContainText("Work out the debt-to-income ratio");
  await expect(page.getByLabel("What it answered last")).toContainText("Debt-to-income is");
  const file = await download(page, "Markdown");
  expect(readFileSync(file, "utf8")).toContain("`credit-analyst` calls `fetch_credit_report`");

  const call = page.getByLabel("Timeline").locator("li", { hasText: "compute_score" });
  await call.getByRole("link", { name: "Instruction #" }).click();
  await expect(heading(page)).toContainText("Spawn agent");
  await page.getByRole("link", { name: "See it in its session" }).click();
  await expect(page.locator(".session li[aria-current]")).toContainText("Work out the debt-to-income ratio");
  await page.locator(".byline a").first().click();
  await expect(page.getByRole("heading", { name: "Agents that acted" })).toBeVisible();
  await page.locator(".bars").getByRole("link", { name: "credit-analyst" }).click();
  await expect(heading(page)).toHaveText("credit-analyst");
});

test("a sealed tree says that nobody here can tell, and who can", async ({ page, demo }) => {
  await signIn(page, demo, "auditor", "/systems/engineering");
  await page.getByLabel("Holes").getByRole("link", { name: "Sealed delegation" }).click();
  await openFirstSession(page);
  await expect(rating(page, "Audit")).toHaveText("Fail");
  await expect(page.getByLabel("Opacity audit")).toContainText("No setting is known");
  await tree(page).getByRole("link", { name: "investigator" }).click();
  await expect(told(page)).toContainText("ciphertext, with no readable copy. The model's provider can read it.");
  await expect(told(page).locator("blockquote")).toHaveCount(0);
});

test("an agent's page names its first action outside the directive", async ({ page, demo }) => {
  await signIn(page, demo, "auditor", "/systems/support/sessions?authorisation=unauthorised");
  await openFirstSession(page);
  await tree(page).getByRole("link", { name: "unauthorised" }).first().click();
  await expect(page.getByLabel("First action outside the authorisation")).toContainText("Unauthorised");
});

test("an uploaded folder of real rollouts becomes a tree", async ({ page, fresh }) => {
  await enterAs(page, fresh, "responder");
  await open(page, `${fresh.address}/systems/shop/import`);
  await page.getByLabel("Or a folder").setInputFiles(sample("transcripts/codex/GENERATED-v2-encrypted-0.177"));
  await page.getByLabel("Who directed").fill("ada@example.com");
  await page.getByRole("button", { name: "Import" }).click();
  await expect(page.getByRole("status")).toContainText("Read 3 files");
  await page.getByRole("link", { name: "See the sessions" }).click();
  await openFirstSession(page);
  await tree(page).getByRole("link", { name: "/root/sealed" }).click();
  await expect(told(page).getByText("The recipient's record has the same ciphertext")).toHaveCount(3);
  expect(await page.content()).not.toContain("gAAAAA");
});

test("a trace from the OpenTelemetry SDK appears as a tree with its person", async ({ page, fresh }) => {
  const key = fresh.run("source", "add", "traces", "--system", "shop");
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: fresh.address,
    OTEL_EXPORTER_OTLP_HEADERS: `authorization=Bearer%20${key}`,
    OTEL_EXPORTER_OTLP_COMPRESSION: "gzip",
  };
  execFileSync(PYTHON_WITH_SDKS, [script("traced_agent.py")], { env });
  await enterAs(page, fresh, "auditor");
  await open(page, `${fresh.address}/systems/shop/session?session=trip-1`);
  await expect(page.locator(".byline")).toContainText("Ada Invented");
  await expect(tree(page).locator("bdi")).toHaveText(["planner", "booker"]);
  await expect(page.getByLabel("Timeline")).toContainText("Take the 9:30");
  await tree(page).getByRole("link", { name: "booker" }).click();
  await expect(told(page)).toContainText("Find a morning train");
  await expect(page.getByLabel("Agent", { exact: true })).toContainText("1 × timetable");
});

test("a member connects their machine by signing in", async ({ page, fresh }) => {
  const home = join(fresh.folder, "home");
  const connect = spawn(BINARY, ["connect", fresh.address], {
    env: { HOME: home },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [ended, lines] = [once(connect, "exit"), createInterface({ input: connect.stdout })[Symbol.asyncIterator]()];
  try {
    const code = (await lines.next()).value.match(/code ([\w-]+)/)[1];
    await lines.next();
    await enterAs(page, fresh, "member");
    await open(page, (await lines.next()).value);
    await expect(page.locator(".sentence")).toContainText(code);
    await page.getByRole("button", { name: "Connect" }).click();
    await expect(page.getByRole("status")).toContainText("This machine is connected");
    expect(await ended).toEqual([0, null]);
  } finally {
    connect.kill();
  }
  expect(readFileSync(join(home, ".codex/hooks.json"), "utf8")).toContain("hook --data");

  await open(page, `${fresh.address}/my-agents`);
  await expect(page.getByLabel("Machines").locator("li")).toContainText(["Connected"]);
  fresh.run("source", "revoke", await page.getByLabel("Machines").locator("li code").innerText(), "--system", "shop");
  await page.reload();
  await expect(page.getByLabel("Machines").locator("li")).toContainText(["No longer records"]);
});

test("a session of 10,000 events is shown a page at a time", async ({ page, fresh }) => {
  const call = (id) => ({ kind: id % 2 ? "tool_result" : "tool_call", call_id: id >> 1, tool: `tool-${id >> 1}` });
  const events = Array.from({ length: 10_000 }, (_, id) => ({ ...call(id), session: "long", agents: ["a"] }));
  await fresh.send(fresh.run("source", "add", "app", "--system", "shop"), events);
  await enterAs(page, fresh, "auditor");
  await page.goto(`${fresh.address}/systems/shop/session?session=long`);
  await live(page);
  await expect(page.getByLabel("Timeline").locator("li")).toHaveCount(100);
  const steps = page.getByLabel("Timeline").locator("li");
  const follow = (name) => page.getByRole("link", { name, exact: true }).click();
  for (const [stretch, first, last] of [
    ["Later stretch", 500, 999],
    ["Last stretch", 4500, 4999],
    ["Earlier stretch", 4000, 4499],
    ["First stretch", 0, 499],
  ]) {
    await follow(stretch);
    await expect(steps.first()).toContainText(`tool-${first}`);
    await follow("Last");
    await expect(steps.last()).toContainText(`tool-${last}`);
  }
});

test("a long report comes to its figures without a reload", async ({ page, fresh }) => {
  const events = Array.from({ length: 40_000 }, () => ({ kind: "tool_call", tool: "pay" }));
  await fresh.send(fresh.run("source", "add", "app", "--system", "shop"), events);
  await enterAs(page, fresh, "auditor");
  await page.goto(`${fresh.address}/systems/shop/report`);
  await expect(page.getByRole("heading", { name: "What needs attention" })).toBeVisible({ timeout: 90_000 });
  await expect(page.getByRole("progressbar")).toHaveCount(0);
});

test("a session of calls alone does not pass inspection, and says why", async ({ page, fresh }) => {
  const [key, where] = [fresh.run("source", "add", "app", "--system", "shop"), { session: "bare", agents: ["a"] }];
  await fresh.send(key, [
    { ...where, kind: "tool_call", call_id: "c", tool: "refund" },
    { ...where, kind: "tool_result", call_id: "c", result: "Done" },
  ]);
  await enterAs(page, fresh, "auditor");
  await open(page, `${fresh.address}/systems/shop/session?session=bare`);
  await expect(rating(page, "Inspection")).toHaveText("Fail");
  await expect(page.getByLabel("Opacity audit")).toContainText("actions here but no prompt");
  await fresh.send(key, { ...where, kind: "prompt", text: "Refund order 7" });
  await page.reload();
  await expect(rating(page, "Inspection")).toHaveText("Pass");
});

test("every sample's messages are of the official SDKs' types", async ({ fresh }) => {
  const list = sample("transcripts/expected.json");
  const pairs = Object.keys(JSON.parse(readFileSync(list, "utf8"))).flatMap((file, number) =>
    ["chat", "anthropic"].flatMap((form) => {
      const written = join(fresh.folder, `${number}-${form}.json`);
      fresh.run("handover", join(dirname(list), file), "--format", form, "-o", written);
      return [form, written];
    }),
  );
  const check = (words) => execFileSync(PYTHON_WITH_SDKS, [script("check_messages.py"), ...words], { stdio: "pipe" });
  check(pairs);
  writeFileSync(pairs[1], JSON.stringify([{ role: "assistant", content: [{ type: "tool_use", id: "no-name" }] }]));
  expect(() => check(["anthropic", pairs[1]])).toThrow("validation error");
});
