// The first page, the inbox and findings: what is wrong, and who is on it.
import { expect, test } from "../support/fixtures.js";
import { heading, open, signIn } from "../support/steps.js";

const systems = (page) => page.getByRole("region", { name: "Systems" }).locator("tbody tr");

test("the first page puts what needs attention first, and says why", async ({ page, demo }) => {
  await signIn(page, demo, "compliance");
  await expect(systems(page)).toHaveCount(12);
  await expect(systems(page).first().locator(".badge.bad")).not.toHaveCount(0);
  await expect(systems(page).filter({ hasText: "Applicant screening" })).toContainText("A source has gone silent");
  await expect(systems(page).last().locator(".why")).toHaveText("None");
  await page.getByRole("link", { name: "Not declared", exact: true }).click();
  await expect(systems(page)).toHaveText([/Translation pilot/]);
  await page.getByRole("link", { name: "High-risk", exact: true }).click();
  await expect(systems(page).filter({ hasText: "Applicant screening" })).toBeVisible();
  await page.getByRole("link", { name: "Provisions" }).click();
  await expect(page.getByRole("row", { name: /Applicant screening/ })).toContainText("From 2 Dec 2027");

  await page.getByRole("link", { name: "Inbox", exact: true }).click();
  await page.getByRole("link", { name: /Your finding .*silent/ }).click();
  await expect(heading(page)).toHaveText("A source has gone silent: hiring-app");
});

test("a finding is assigned, closed with a reason and opened again, and an auditor only reads it", async ({
  page,
  demo,
}) => {
  await signIn(page, demo, "compliance", "/systems/marketing/findings");
  await page.getByRole("link", { name: "A new tool" }).click();
  await expect(page.getByLabel("Examples")).toContainText("export_contacts");
  const url = page.url();
  await page.getByLabel("Owner").selectOption("compliance");
  await page.getByRole("button", { name: "Assign it" }).click();
  await expect(page.getByLabel("History")).toContainText("gave the finding to compliance");

  await page.getByRole("main").getByRole("link", { name: "All findings" }).click();
  await page.getByRole("checkbox").check();
  await page.getByLabel("Why the ticked findings").fill("The tool was approved");
  await page.getByRole("button", { name: "Close them" }).click();
  await expect(page.getByText("No finding is here")).toBeVisible();
  await open(page, url);
  await expect(page.getByLabel("History")).toContainText("Reason: The tool was approved");
  await page.getByRole("button", { name: "Open it again" }).click();
  await expect(page.getByRole("button", { name: "Close it" })).toBeVisible();

  await page.context().clearCookies();
  await signIn(page, demo, "auditor", new URL(url).pathname);
  await expect(heading(page)).toHaveText("A new tool: export_contacts");
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
});

test("a session that only the gateway saw does not pass for one whose instructions can be read", async ({
  page,
  demo,
}) => {
  await signIn(page, demo, "auditor", "/systems/support/sessions");
  await page.locator("table.sessions tbody").getByRole("link").first().click();
  await expect(page.getByText("Nothing that it was told is on record").first()).toBeVisible();
  await expect(page.getByRole("listitem").filter({ hasText: "Inspection" })).toContainText("Fail");
});
