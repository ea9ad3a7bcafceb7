// A report from its preparation to its issue, and the pages that explain and check its coverage.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "../support/fixtures.js";
import { expectSoundLooks } from "../support/looks.js";
import { acceptInvitation, download, heading, live, open } from "../support/steps.js";

const DENIED = {
  kind: "tool_call",
  id: "e-1",
  tool: "pay",
  outcome: "denied",
  person: { subject: "ada", name: "Ada Quill" },
};

const textOf = (file) => execFileSync("pdftotext", [file, "-"], { encoding: "utf8" }).replaceAll(/\s+/g, " ");
const day = (offset) => new Date(Date.now() + offset * 86_400_000).toISOString().slice(0, 10);

async function enter(page, fresh, name, role, path) {
  await acceptInvitation(page, fresh.run("user", "add", name, "--role", role));
  await open(page, `${fresh.address}/systems/shop/${path}`);
}

async function save(page, field, text) {
  await field.fill(text);
  await page.locator("form", { has: field }).getByRole("button", { name: "Save" }).click();
  await expect(page.locator(".document").getByText(text)).toBeVisible();
}

async function sign(page, name) {
  await page.getByLabel("Your name and post").fill(name);
  await page.getByRole("button", { name: "Sign it off" }).click();
}

test("two people conclude, answer, sign and issue a report", async ({ page, browser, fresh }) => {
  await fresh.send(fresh.run("source", "add", "till", "--system", "shop"), [DENIED]);
  await enter(page, fresh, "ines", "auditor", "report/prepared");
  await page.getByRole("button", { name: "Prepare it" }).click();
  await expect(heading(page)).toContainText("Report #");
  await live(page);
  await save(page, page.getByLabel("Scope:"), "The <b>till</b> alone.");
  await save(page, page.getByLabel("The auditor's conclusion"), "Not yet sufficient.");
  await expect(page.getByLabel("Response to finding")).toHaveCount(0);
  expect(textOf(await download(page, "PDF of the draft"))).toContain("This is a draft");

  const other = await (await browser.newContext()).newPage();
  await acceptInvitation(other, fresh.run("user", "add", "cleo", "--role", "compliance"));
  await open(other, page.url());
  await expectSoundLooks(other, "a draft report");
  const count = await other.getByLabel("Response to finding").count();
  for (let number = 1; number <= count; number++) {
    await save(other, other.getByLabel(`Response to finding ${number}:`), `We will mend number ${number}.`);
  }
  await open(page, page.url());
  await save(other, other.getByLabel("Response to finding 1:"), "The guard worked as meant.");
  await sign(page, "Ines Example, Internal Audit");
  await expect(page.getByRole("alert")).toContainText("read it again");
  await open(page, page.url());
  for (const [signer, name] of [
    [other, "Cleo Sample, Compliance"],
    [page, "Ines Example, Internal Audit"],
  ]) {
    await sign(signer, name);
    await expect(signer.getByRole("row", { name })).toBeVisible();
  }

  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Issue the report" }).click();
  await expect(page.getByText("its PDF is kept")).toBeVisible();
  const issued = await download(page, "PDF");
  expect(textOf(issued)).toMatch(/The <b>till<\/b> alone.*The guard worked as meant.*Cleo Sample.*Ines Example/);
  await expect(page.getByRole("main")).toContainText(createHash("sha256").update(readFileSync(issued)).digest("hex"));
  expect(readFileSync(await download(page, "Make it again from its checkpoint")).equals(readFileSync(issued))).toBe(
    true,
  );
  await other.context().close();
});

test("an export takes a language, names and an authority, and fits the checkpoints that were kept", async ({
  page,
  fresh,
}) => {
  const key = fresh.run("source", "add", "till", "--system", "shop");
  const grow = () =>
    fresh.send(
      key,
      Array.from({ length: 5 }, () => ({ kind: "reply" })),
    );
  await grow();
  await enter(page, fresh, "ines", "auditor", "integrity");
  const saved = await download(page, "Save this checkpoint");
  await grow();
  const elsewhere = `${fresh.folder}/elsewhere.checkpoint`;
  writeFileSync(elsewhere, fresh.run("key", "checkpoint", "--system", "shop"));
  await grow();
  const from = new Date().toISOString();
  await fresh.send(key, [DENIED]);
  await open(page, `${fresh.address}/systems/shop/report?from=${from}`);
  const verify = (pack, since) =>
    fresh.run("verify", pack, "--key", fresh.run("key", "show", "--system", "shop"), "--since", since);
  const plain = await download(page, "Evidence pack");
  expect(verify(plain, saved)).not.toContain("inside a skip");

  await page.getByText("Language, names and recipient").click();
  await page.getByLabel("Checkpoints that you kept").fill(readFileSync(elsewhere, "utf8"));
  expect(verify(await download(page, "Evidence pack"), elsewhere)).not.toContain("inside a skip");
  await page.getByLabel("Language").selectOption("fr");
  await page.getByLabel("Add the annex").check();
  await page.getByLabel("The authority that asked").fill("ACPR");
  await expect(page.getByRole("alert")).toContainText("the case number");
  await page.getByLabel("Its case number").fill("2027-114");
  await expectSoundLooks(page, "export options");
  expect(textOf(await download(page, "PDF report"))).toMatch(/ACPR, dossier 2027-114.*liste nominative.*Ada Quill/);
});

test("a pause explains a silence, a source's list is reconciled, and reports are scheduled", async ({
  page,
  fresh,
}) => {
  await fresh.send(fresh.run("source", "add", "till", "--system", "shop"), [DENIED]);
  const report = `${fresh.address}/systems/shop/report?from=${day(-20)}`;
  await enter(page, fresh, "cleo", "compliance", "report/pauses");
  await page.getByLabel("From").fill(`${day(-21)}T00:00`);
  await page.getByLabel("Reason").fill("The shop was rebuilt");
  await page.getByRole("button", { name: "Put it on record" }).click();
  await expect(page.getByRole("alert")).toContainText("its end");
  for (const [number, end] of [-10, 1].entries()) {
    await page.getByLabel("Up to").fill(`${day(end)}T00:00`);
    await page.getByRole("button", { name: "Put it on record" }).click();
    await expect(page.getByRole("link", { name: /^Pause #/ })).toHaveCount(number + 1);
    await page.getByLabel("From").fill(`${day(-10)}T00:00`);
    await page.getByLabel("Reason").fill("It took longer");
  }
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Withdraw" }).first().click();
  await expect(page.getByRole("link", { name: /^Pause #/ })).toHaveCount(1);
  await open(page, report);
  await expect(page.getByRole("main")).toContainText(
    /No source sent anything for 1\d of 2\d days.*that a declared pause explains/,
  );

  await page.getByRole("link", { name: "Reconcile" }).click();
  await page.getByLabel("The list").fill("e-1\ne-2");
  for (const [source, shown, expected] of [
    ["til", "alert", "no source named"],
    ["till", "status", /The two differ.*e-2\s*The log/],
  ]) {
    await page.getByLabel("The source's name").fill(source);
    await page.getByRole("button", { name: "Compare" }).click();
    await expect(page.getByRole(shown)).toContainText(expected);
  }

  await page.getByRole("link", { name: "Sign-off" }).click();
  for (const [cadence, expected] of [
    ["quarter", "after each quarter"],
    ["never", "No report is scheduled"],
  ]) {
    await page.getByRole("combobox", { name: "Prepare a report" }).selectOption(cadence);
    await page.getByRole("button", { name: "Set the schedule" }).click();
    await expect(page.getByLabel("Schedule", { exact: true })).toContainText(expected);
  }
});
