// What each role can see and do.
import { readFileSync } from "node:fs";
import { expect, test } from "../support/fixtures.js";
import { acceptInvitation, download, heading, open, pinKey, rows, signIn, verification } from "../support/steps.js";

const api = async (page, demo, path) => (await page.request.get(`${demo.address}/v1/systems${path}`)).json();

test("an auditor of one system and quarter reads nothing else, and can verify their bundle", async ({ page, demo }) => {
  await signIn(page, demo, "guest");
  await expect(page.locator(".portfolio tbody th a")).toHaveText(["Loan assessment"]);
  const [{ from, to }] = (await api(page, demo, "")).systems[0].periods;
  const exported = (...period) =>
    demo
      .run("export", "--system", "lending", "--format", "csv", "--where", "kind=action", ...period, "-o", "-")
      .split("\n")
      .slice(1);
  const [inside, outside] = [
    exported("--from", from, "--to", to),
    [...exported("--to", from), ...exported("--from", to)],
  ];
  const session = (row) => row.match(/s-[0-9a-f]{12}/)[0];
  expect(Math.min(inside.length, outside.length)).toBeGreaterThan(0);

  for (const path of ["", "/records", "/records/5", "/verify"]) {
    expect((await page.goto(`${demo.address}/systems/engineering${path}`)).status()).toBe(404);
    await expect(page.locator("body")).not.toContainText("Coding agents");
  }
  expect((await api(page, demo, "/engineering/export?format=csv")).status).toBe(404);

  await open(page, `${demo.address}/systems/lending/records?kind=action`);
  await expect(page.locator(".matching")).toHaveText(`${inside.length.toLocaleString("en")} records`);
  await expect(page.getByText("Your role covers records from")).toBeVisible();
  await open(page, `${demo.address}/systems/lending/records?session=${session(outside.at(-1))}`);
  await expect(page.locator(".matching")).toHaveText("0 records");
  await open(page, `${demo.address}/systems/lending/records/${parseInt(outside.at(-1))}`);
  await expect(page.locator(".sentence")).toContainText("cannot be shown");
  expect(await page.content()).not.toMatch(/@nowhere\.example|s-[0-9a-f]{12}/);

  await open(page, `${demo.address}/systems/lending`);
  const bundle = await download(page, "Bundle");
  for (const file of [bundle, await download(page, "CSV")]) {
    const sessions = new Set(readFileSync(file, "utf8").match(/s-[0-9a-f]{12}/g));
    expect(sessions).toEqual(new Set(inside.map(session)));
  }
  const key = demo.run("key", "show", "--system", "lending");
  expect(demo.run("verify", bundle, "--key", key, "--from", from, "--to", to)).toMatch(/^PASSED/);
  await page.getByRole("link", { name: "Verify", exact: true }).click();
  await pinKey(page, key);
  await page.getByLabel("Drop a bundle").setInputFiles(bundle);
  await expect(verification(page)).toContainText("Verified against your key");
  await page.getByRole("button", { name: "Verify the whole log" }).click();
  await expect(verification(page)).toContainText(/The log on the server\s*Verified against your key/);
});

test("a responder reads and verifies, and is offered no export", async ({ page, demo }) => {
  await signIn(page, demo, "responder", "/systems/engineering/records");
  await expect(rows(page)).toHaveCount(50);
  await expect(page.getByRole("group", { name: "Export" })).toHaveCount(0);
  await page.getByRole("link", { name: "Verify", exact: true }).click();
  await page.getByRole("button", { name: "Verify the whole log" }).click();
  await expect(verification(page)).toContainText("Signatures: passed");
  await expect(verification(page)).toContainText("Parts: not checked");
  await expect(verification(page)).toContainText("Verified in part");
});

test("an admin sets up a system, a key and an auditor, and reads no record", async ({ page, fresh, browser }) => {
  await acceptInvitation(page, fresh.run("user", "add", "root", "--role", "admin"));
  await page.getByRole("navigation").getByRole("link", { name: "Administration", exact: true }).click();
  await page.getByLabel("Name, for URLs").fill("support");
  await page.getByRole("button", { name: "Add a system" }).click();
  await expect(page.getByRole("rowheader", { name: "support" })).toBeVisible();
  await page.locator("select[name=system]").first().selectOption("support");
  await page.getByLabel("Source", { exact: true }).fill("helpdesk");
  await page.getByRole("button", { name: "Make an ingest key" }).click();
  await expect(page.getByRole("button", { name: "Revoke" })).toBeVisible();
  const key = await page.locator(".secret code").innerText();
  await page.getByLabel("Account, new or present").fill("ines");
  await page.getByRole("button", { name: "Give the role" }).click();

  const auditor = await browser.newPage();
  await acceptInvitation(auditor, await page.locator(".secret code", { hasText: "/invitation/" }).innerText());
  await open(auditor, `${fresh.address}/systems/support`);
  await expect(auditor.getByText("No actions yet. Send the first one")).toBeVisible();
  await fresh.send(key, [JSON.parse((await auditor.locator("pre").first().innerText()).match(/-d '(.*)'/)[1])]);
  await auditor.reload();
  await expect(auditor.locator(".tile .figure").first()).toHaveText("1");
  await auditor.close();

  await open(page, `${fresh.address}/systems/support/records`);
  await expect(heading(page)).toHaveText("You do not have access to this");
});

test("a wrong password is refused, and the keyboard alone signs in and opens a record", async ({ page, demo }) => {
  await open(page, `${demo.address}/systems/lending/records`);
  for (const [text, key] of [
    ["auditor", "Tab"],
    ["wrong", "Enter"],
  ]) {
    await page.keyboard.type(text);
    await page.keyboard.press(key);
  }
  await expect(page.getByRole("alert")).toContainText("password");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type(`${demo.passwords.auditor}\n`);
  await expect(heading(page)).toHaveText("Records");
  for (let presses = 0; presses < 60 && !(await page.locator(".index:focus").count()); presses++) {
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
  await expect(verification(page)).toContainText("Verified against the server's key");
});

test("the chosen zone and theme are kept, and a token reads until it is revoked", async ({ page, demo, request }) => {
  await signIn(page, demo, "compliance", "/account");
  await page.getByLabel("Time zone").selectOption("Asia/Kolkata");
  await page.getByLabel("Theme").selectOption("dark");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await open(page, `${demo.address}/account`);
  await page.getByRole("button", { name: "Make a token" }).click();
  await expect(page.locator("time").first()).toContainText("UTC+5:30");
  const headers = { authorization: `Bearer ${await page.locator(".secret code").innerText()}` };
  const status = async () => (await request.get(`${demo.address}/v1/systems`, { headers })).status();
  expect(await status()).toBe(200);
  page.once("dialog", (question) => question.accept());
  await page.getByRole("button", { name: "Revoke" }).click();
  await expect.poll(status).toBe(401);
});
