// From an empty folder to a verified record, by what the server prints and its pages say.
import { execFileSync } from "node:child_process";
import { expect, test } from "../support/fixtures.js";
import { Installation } from "../support/installation.js";
import { expectSoundLooks } from "../support/looks.js";
import { PASSWORD, heading, live, open, rows, verification } from "../support/steps.js";

test("a first run leads to the first account, system and record", async ({ page }) => {
  const whosent = new Installation();
  try {
    const link = await whosent.serveForTheFirstTime();
    await open(page, link);
    await expectSoundLooks(page, "setup");
    await page.getByLabel("Name", { exact: true }).fill("ada");
    await page.getByLabel("Password").fill(PASSWORD);
    await expect(page.getByRole("radio", { checked: true })).toHaveCount(0);
    await page.getByRole("radio", { name: "I will. This account" }).check();
    await page.getByRole("button", { name: "Make the account" }).click();
    await expect(heading(page)).toHaveText("Systems");
    await live(page);

    await page.getByLabel("Name, for URLs").fill("support");
    await page.getByRole("button", { name: "Add it, with an ingest key" }).click();
    const command = await page.getByRole("status").locator("pre").innerText();
    await expectSoundLooks(page, "the first system");
    execFileSync("bash", ["-ec", command], { env: { PATH: process.env.PATH }, stdio: "pipe" });
    await page.getByRole("link", { name: "See the records" }).click();
    await live(page);
    await rows(page).first().getByRole("link").click();
    await expect(page.locator(".sentence")).toContainText("ada@example.com directed my-agent, which called search");
    await expect(verification(page)).toContainText("Verified");

    await open(page, `${whosent.address}/systems/_admin/records?kind=role`);
    await expect(rows(page).first()).toContainText("one account both administers and reads");
    await open(page, link);
    await expect(page.getByRole("alert")).toContainText("This link is unknown, used or expired");
  } finally {
    await whosent.remove();
  }
});
