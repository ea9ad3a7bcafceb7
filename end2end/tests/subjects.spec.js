// The people whom a system decides about: their page, their requests, and the free text about them.
import { execFileSync } from "node:child_process";
import { expect, test } from "../support/fixtures.js";
import { expectSoundLooks } from "../support/looks.js";
import { acceptInvitation, download, heading, live, open, rows, signIn, verification } from "../support/steps.js";

const ERIKA = { subject: "customer-77", name: "Erika Musterfrau" };
const OFFICER = { subject: "olaf@bank.example", name: "Olaf Beamter" };
const SESSION = [
  { kind: "prompt", text: "Assess Erika Musterfrau, who has lupus" },
  { kind: "tool_call", tool: "score", text: "Income 25,000", about: [ERIKA] },
  { kind: "override", text: "I decide otherwise" },
].map((event) => ({ ...event, session: "s-1", person: OFFICER }));

const letterOf = async (page) => execFileSync("pdftotext", [await download(page, "Reply letter"), "-"]).toString();

/** Signs in the officer `carl`, and returns the indexes of the session's records. */
async function bank(fresh, page) {
  page.on("dialog", (dialog) => dialog.accept());
  await acceptInvitation(page, fresh.run("user", "add", "carl", "--role", "compliance"));
  return fresh.send(fresh.run("source", "add", "app", "--system", "shop"), SESSION);
}

async function enter(fresh, page, kind) {
  await open(page, `${fresh.address}/requests`);
  await page.getByLabel("They ask for").selectOption(kind);
  await page.getByLabel("Their id or e-mail address").fill(ERIKA.subject);
  await page.getByLabel("Received on").fill(new Date().toISOString().slice(0, 10));
  await page.getByRole("button", { name: "Enter the request" }).click();
  await expect(heading(page)).toContainText("request #");
  await live(page);
  return page.url();
}

test("an auditor follows a pseudonym to what was done, and opens the text on record", async ({ fresh, page }) => {
  const [, call] = await bank(fresh, page);
  await acceptInvitation(page, fresh.run("user", "add", "ines", "--role", "auditor"));
  await open(page, `${fresh.address}/systems/shop/records/${call}`);
  await expect(verification(page)).toContainText("Verified");
  await page.getByRole("link", { name: /^p-/ }).click();
  await expect(heading(page)).toHaveText("Affected person");
  await expect(rows(page)).toHaveText([/Prompt.*Its text is closed/, /score/, /Override.*Olaf Beamter/]);
  expect(await page.content()).not.toMatch(/lupus|Erika|customer-77/);
  await page.getByRole("button", { name: "Open the text" }).click();
  await expect(rows(page).first()).toContainText("Assess [name], who has lupus");

  const exported = async () => execFileSync("cat", [await download(page, "CSV")]).toString();
  expect(await exported()).not.toContain("Income");
  await page.getByLabel("With free text").check();
  expect(await exported()).toContain("Income");
  await open(page, `${fresh.address}/systems/shop/records?kind=access`);
  await expect(rows(page).filter({ hasText: /ines.*opened the text of the session s-1/ })).toHaveCount(1);
});

test("an access request takes two officers, and gives a letter with the data", async ({ fresh, page, browser }) => {
  await bank(fresh, page);
  const colleague = await (await browser.newContext()).newPage();
  await acceptInvitation(colleague, fresh.run("user", "add", "dana", "--role", "compliance"));
  const url = await enter(fresh, page, "access");
  await expect(page.getByText(/\d+ days left/)).toBeVisible();
  await expect(page.getByRole("button", { name: "Confirm the identity" })).toHaveCount(0);
  expect(await letterOf(page)).toContain("This is a draft");
  await page.getByLabel("Note").fill("She wrote by post");
  await page.getByLabel("Why more time is needed").fill(" ");
  await page.getByRole("button", { name: "Extend by two months" }).click();
  await expect(page.getByRole("alert")).toContainText("Give a reason");
  await expect(page.getByLabel("Note")).toHaveValue("She wrote by post");
  for (const note of ["She wrote by post", "She rang"]) {
    await page.getByLabel("Note").fill(note);
    await page.getByRole("button", { name: "Add the note" }).click();
    await expect(page.getByLabel("History")).toContainText(note);
  }

  await open(colleague, url);
  await colleague.getByLabel("How you checked").fill("Passport");
  await colleague.getByRole("button", { name: "Confirm the identity" }).click();
  await expect(colleague.getByText("Confirmed by dana")).toBeVisible();
  await open(page, url);
  expect(await download(page, "Letter with the person's data")).toBeTruthy();
  await page.getByRole("button", { name: "Close as answered" }).click();
  await expect(page.getByText("Answered", { exact: true })).toBeVisible();
  await expect(page.getByLabel("History")).toContainText("A copy of your data was made, with 1 record");
});

test("a correction shows with its record, and a restriction withholds it", async ({ fresh, page }) => {
  const [, call] = await bank(fresh, page);
  const record = `${fresh.address}/systems/shop/records/${call}`;
  await open(page, record);
  await page.getByText("Correct this record").click();
  for (const [count, text] of ["The income is 52,000", "It is a yearly figure"].entries()) {
    await page.getByLabel("What is wrong").fill(text);
    await page.getByRole("button", { name: "Add the correction" }).click();
    await expect(page.locator(".record .notice", { hasText: /Correction #/ })).toHaveCount(count + 1);
  }
  await expect(verification(page)).toContainText("Verified");
  await open(page, `${fresh.address}/systems/shop/session?session=s-1`);
  await expect(page.getByLabel("Timeline")).toContainText("The income is 52,000");

  const request = await enter(fresh, page, "restriction");
  await page.getByRole("link", { name: "Open the person" }).click();
  await page.getByLabel("Reason for restricting").fill("She contests the income");
  await page.getByLabel("To be reviewed by").fill("2099-01-01");
  await page.getByRole("button", { name: "Restrict" }).click();
  await expect(page.getByText("The use of their records is restricted")).toBeVisible();
  await open(page, record);
  await expect(page.getByRole("row", { name: /^Summary/ })).toContainText("its use is restricted");
  await open(page, request);
  expect(await letterOf(page)).toContain("is restricted");
});

test("an erasure lists its candidates, and its request closes only after their review", async ({ fresh, page }) => {
  await bank(fresh, page);
  const request = await enter(fresh, page, "erasure");
  await page.getByRole("link", { name: "Open the person" }).click();
  await expect(page.getByText("Erika Musterfrau")).toBeVisible();
  await page.getByLabel("Reason for erasing").fill("Article 17");
  await page.getByRole("button", { name: "Erase this person" }).click();
  await expect(page.getByRole("status")).toContainText(/It answers data subject request.*only match by a name/);
  await open(page, request);
  await page.getByRole("button", { name: "Close as answered" }).click();
  await expect(page.getByRole("alert")).toContainText("yet to be reviewed");

  await open(page, `${fresh.address}/systems/shop`);
  await page.getByRole("link", { name: /^Review the candidates of erasure/ }).click();
  await page.getByRole("button", { name: "Read the excerpts" }).click();
  await expect(page.locator("samp").first()).toContainText("Assess Erika Musterfrau");
  await expectSoundLooks(page, "candidates");
  await page.getByRole("button", { name: "Carry out these decisions" }).click();
  await expect(page.getByRole("alert")).toContainText("Decide on 1 to 100");
  await page.getByLabel("It is the person's").check();
  await page.getByRole("button", { name: "Carry out these decisions" }).click();
  await expect(page.getByText("None are waiting")).toBeVisible();
  await open(page, request);
  await page.getByRole("button", { name: "Close as answered" }).click();
  await expect(page.getByText("Answered", { exact: true })).toBeVisible();
  await open(page, request);
  expect(await page.content()).not.toContain("customer-77");
});

test("two people with one subject are a choice, and a person sees that they were looked at", async ({
  fresh,
  page,
}) => {
  await bank(fresh, page);
  const by = (issuer) => ({ kind: "tool_call", tool: issuer, person: { subject: "1001", issuer } });
  await fresh.send(fresh.run("source", "add", "other", "--system", "shop"), [by("one"), by("other")]);
  await open(page, `${fresh.address}/systems/shop/records?person=1001`);
  await expect(page.getByRole("link", { name: "CSV" })).toHaveCount(0);
  await page.getByRole("link", { name: "1001 at other" }).click();
  await expect(rows(page)).toHaveText([/other/]);
  await open(page, `${fresh.address}/systems/shop/records?person=carl`);
  await open(page, `${fresh.address}/my-agents`);
  await expect(page.getByText("Your records were searched for and listed")).toBeVisible();
});

test("the demo's loan system has applicants, and a request from one", async ({ demo, page }) => {
  await signIn(page, demo, "compliance", "/requests");
  await page.getByRole("link", { name: /^Access #/ }).click();
  await page.getByRole("link", { name: "Open the person" }).click();
  await expect(page.getByText("Erika Musterfall")).toBeVisible();
  await page.getByRole("link", { name: /^p-/ }).click();
  await expect(page.getByRole("heading", { name: "Who oversaw it" }).first()).toBeVisible();
});
