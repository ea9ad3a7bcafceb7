// Reports, and the work of auditors and responders around them.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { PYTHON_WITH_SDKS } from "../support/installation.js";
import { expect, test } from "../support/fixtures.js";
import { acceptInvitation, download, heading, open, pinKey, signIn, verification } from "../support/steps.js";

const provision = (page, number) => page.getByLabel(`Article ${number}`, { exact: true });
const python = (...words) => execFileSync(PYTHON_WITH_SDKS, words);

test("an auditor finds the match that one person confirmed, and marks it as reviewed", async ({ page, demo }) => {
  await signIn(page, demo, "auditor", "/systems/lending/report");
  await expect(provision(page, "12(3), 14(5)")).toContainText(/Not applicable.*Not applicable/);
  await expect(page.getByRole("main")).not.toContainText(/compliant|complies/i);

  await open(page, `${demo.address}/systems/watchlist/report`);
  await expect(provision(page, "12(3)(d)")).toContainText(/The log names \d+ people/);
  await expect(provision(page, "14(5)")).toContainText(
    /Binds from 2 December 2027.*Gap.*1 match was confirmed by a single/,
  );
  await provision(page, "14(5)").getByRole("link").first().click();
  await expect(heading(page)).toContainText("Match");
  await page.getByLabel("What you found").fill("The second guard was ill");
  await page.getByRole("button", { name: "Mark as reviewed" }).click();
  await expect(page.getByLabel("Reviews")).toContainText("Reviewed by auditor");
  await page.getByRole("link", { name: "Report", exact: true }).click();
  await expect(page.getByRole("row", { name: "1 of 2 confirmed" })).toContainText("The second guard was ill");
});

test("a pack is listed as issued, and its own offline page recomputes it", async ({ page, demo, context }) => {
  await signIn(page, demo, "guest", "/systems/lending/report");
  const actions = (await page.locator(".tile .figure").nth(1).innerText()).replace(",", "");
  const [pack, key] = [await download(page, "Evidence pack"), demo.run("key", "show", "--system", "lending")];
  await page.getByRole("link", { name: "Issued", exact: true }).click();
  await expect(page.getByRole("main")).toContainText(createHash("sha256").update(readFileSync(pack)).digest("hex"));

  await open(page, `${demo.address}/verify`);
  await pinKey(page, key);
  await page.getByLabel("Drop a bundle").setInputFiles(pack);
  await expect(verification(page)).toContainText(
    new RegExp(`Verified against your key.*Figures: passed.* ${actions} actions`),
  );

  const folder = join(demo.folder, "unpacked");
  python("-m", "zipfile", "-e", pack, folder);
  python("-c", "import sys; open(sys.argv[1], 'a').write('1,forged')", join(folder, "records.csv"));
  python("-m", "zipfile", "-c", `${folder}.zip`, folder);
  await context.setOffline(true);
  await page.goto(pathToFileURL(join(folder, "verifier.html")).href);
  await page.getByLabel("The log's verifier key").fill(key);
  for (const [file, expected] of [
    [pack, new RegExp(`Passed under your key.*figures recomputed.* ${actions} actions`)],
    [`${folder}.zip`, /Verification failed.*records.csv is not the file that was signed for/],
  ]) {
    await page.getByLabel("or a bundle").setInputFiles(file);
    await page.getByRole("button", { name: "Verify" }).click();
    await expect(verification(page)).toContainText(expected);
  }
});

test("a sample is drawn again from its link, and can be stepped through", async ({ page, demo }) => {
  await signIn(page, demo, "auditor", "/systems/engineering/report/sample?count=3");
  const drawn = () =>
    page
      .getByLabel("Sample")
      .getByRole("link", { name: /^Record #/ })
      .allInnerTexts();
  const [first, link] = [await drawn(), await page.getByRole("link", { name: "This link" }).getAttribute("href")];
  demo.run("export", "--system", "engineering", "--format", "csv", "--where", "tool=none", "-o", "-");
  await open(page, demo.address + link);
  expect([first.length, await drawn()]).toEqual([3, first]);

  await page.getByRole("button", { name: "Put it on record, and step through it" }).click();
  for (const [at, name] of first.entries()) {
    if (at > 0) await page.getByRole("link", { name: "Next" }).click();
    await expect(heading(page)).toContainText(name.replace("Record", ""));
    await expect(verification(page)).toContainText("Verified against the server's key");
  }
  await expect(page.getByRole("link", { name: "Next" })).toHaveCount(0);
  await page.getByLabel("What you found").fill("It matches the pull request");
  await page.getByRole("button", { name: "Mark as reviewed" }).click();
  await expect(page.getByLabel("Reviews")).toContainText("Reviewed by auditor");
  await open(page, `${demo.address}/systems/engineering/report`);
  await expect(page.getByRole("row", { name: "It matches the pull request" }).last()).toContainText(/Sample \d+/);
});

test("a system is declared, and a responder's incident file gets its limits, hold and pack", async ({
  page,
  fresh,
}) => {
  const call = { kind: "tool_call", tool: "wire_money", session: "s-1" };
  const [index] = await fresh.send(fresh.run("source", "add", "till", "--system", "shop"), [call, call]);
  await acceptInvitation(page, fresh.run("user", "add", "cleo", "--role", "compliance"));
  await open(page, `${fresh.address}/systems/shop/report/register`);
  await page.getByLabel("Intended purpose").fill("Decides on store credit");
  await page.getByLabel("Risk class").selectOption("high");
  await page.getByLabel("Who oversees it").fill("Head of Credit");
  await page.getByRole("button", { name: "Put it on record" }).click();
  await expect(page.getByRole("alert")).toContainText("needs its Annex point");
  await page.getByLabel("Annex point").selectOption("III 5(b)");
  await page.getByLabel("is a financial institution").check();
  await page.getByRole("button", { name: "Put it on record" }).click();
  await expect(page.getByLabel("Provisions")).toContainText("Binds from 2 December 2027");

  await acceptInvitation(page, fresh.run("user", "add", "rae", "--role", "responder"));
  await open(page, `${fresh.address}/systems/shop/incidents`);
  await page.getByLabel("What happened").fill("Money left for <b>nowhere</b>");
  await page.getByRole("button", { name: "Open the file" }).click();
  await expect(heading(page)).toHaveText("Money left for <b>nowhere</b>");
  const file = page.url();
  await open(page, `${fresh.address}/systems/shop/records/${index}`);
  await page.getByLabel("Its whole session").check();
  await page.getByRole("button", { name: "Pin it" }).click();
  await expect(page.getByText("Pinned.")).toBeVisible();

  await open(page, file);
  await expect(page.getByRole("row", { name: "wire_money" })).toHaveCount(2);
  await page.getByLabel("Aware since").fill("2026-10-24T12:00");
  await page.getByLabel("How serious it is").selectOption("widespread");
  await page.getByLabel("Personal data was breached").check();
  await page.getByRole("button", { name: "Record the assessment" }).click();
  await expect(page.getByRole("row", { name: /^AI Act Article 73/ })).toContainText("2026-10-26 11:00:00 CET");
  await expect(page.getByRole("row", { name: /^GDPR/ })).toContainText(
    /2026-10-27 11:00:00 CET.*Passed, with no report/,
  );
  await page.getByLabel("Is it major under DORA?").selectOption("yes");
  await page.getByRole("button", { name: "Record the assessment" }).click();
  await expect(page.getByRole("alert")).toContainText("classified as major");
  await page.getByLabel("Classified as major at").fill("2026-10-24T13:30");
  await page.getByRole("button", { name: "Record the assessment" }).click();
  await expect(page.getByRole("row", { name: /^DORA, initial/ })).toContainText("2026-10-24 17:30:00 CEST");
  await page.getByRole("button", { name: "Place a hold" }).click();
  await expect(page.getByRole("link", { name: /^Hold \d+, in force/ })).toBeVisible();

  const pack = await download(page, "PDF with its bundle");
  expect(fresh.run("verify", pack, "--key", fresh.run("key", "show", "--system", "shop"), "--selection")).toMatch(
    /^PASSED.*manifest/s,
  );
  python("-m", "zipfile", "-e", pack, join(fresh.folder, "incident"));
  const text = execFileSync("pdftotext", [join(fresh.folder, "incident/incident.pdf"), "-"], { encoding: "utf8" });
  for (const words of ["wire_money", "2 days, under 73(3)", "72 hours"]) expect(text).toContain(words);
});

test("a long export shows how far it has got", async ({ page, demo }) => {
  await signIn(page, demo, "auditor", "/systems/lending");
  const saved = download(page, "Evidence pack");
  await expect(page.getByRole("progressbar", { name: "Export" })).toBeVisible();
  await saved;
  await expect(page.getByRole("progressbar", { name: "Export" })).toHaveCount(0);
});
