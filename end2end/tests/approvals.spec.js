// An admin's changes that wait for someone with the compliance role.
import { join } from "node:path";
import { expect, test } from "../support/fixtures.js";
import { expectSoundLooks } from "../support/looks.js";
import { Provider } from "../support/provider.js";
import { acceptInvitation, open } from "../support/steps.js";

const request = (page, text) => page.getByRole("region").filter({ hasText: text });

async function giveRole(page, whosent, name, role) {
  await open(page, `${whosent.address}/admin`);
  await page.getByLabel("Account, new or present").fill(name);
  await page.locator("select[name=role]").selectOption(role);
  await page.getByRole("button", { name: "Give the role" }).click();
}

test("an admin asks, another person decides, and only they see the link", async ({ page, fresh, browser }) => {
  const [officer, auditor] = [await browser.newPage(), await browser.newPage()];
  await acceptInvitation(page, fresh.run("user", "add", "root", "--role", "admin"));
  await acceptInvitation(officer, fresh.run("user", "add", "dpo", "--role", "compliance"));
  for (const name of ["ines", "puppet", "typo"]) {
    await giveRole(page, fresh, name, "auditor");
    await expect(page.getByRole("status")).toContainText("The account dpo must first approve it");
    await expect(page.locator(".secret")).toHaveCount(0);
  }
  await giveRole(page, fresh, "ines", "auditor");
  await expect(page.getByRole("alert")).toContainText("already asks to make ines auditor");

  const questions = [];
  officer.on("dialog", (dialog) => questions.push(dialog.message()) && dialog.accept());
  await open(officer, fresh.address);
  await expect(officer.getByRole("link", { name: /^Decide whether to make/ })).toHaveCount(3);
  await officer.getByRole("link", { name: /^Decide whether to make typo/ }).click();
  await expect(request(officer, "typo")).toBeVisible();
  await expectSoundLooks(officer, "approvals");
  await page.getByRole("link", { name: "Approvals" }).click();
  await expect(page.getByRole("button", { name: "Withdraw" })).toHaveCount(3);
  await expect(page.getByRole("button", { name: "Approve" })).toHaveCount(0);
  await request(page, "typo").getByRole("button", { name: "Withdraw" }).click();
  await expect(request(page, "typo")).toHaveCount(0);

  await request(officer, "typo").getByRole("button", { name: "Approve" }).click();
  await expect(officer.getByRole("alert")).toContainText("has been decided");
  await request(officer, "puppet").getByRole("button", { name: "Deny" }).click();
  await expect(request(officer, "typo")).toHaveCount(0);
  await expect(request(officer, "puppet")).toHaveCount(0);
  await request(officer, "ines").getByRole("button", { name: "Approve" }).click();
  await acceptInvitation(auditor, await officer.locator(".secret code").innerText());
  await expect(auditor.getByRole("rowheader", { name: "Shop assistant" })).toBeVisible();
  expect(questions.at(-1)).toBe("Approve the request to make ines auditor of every system?");
  expect(fresh.run("user", "list")).not.toMatch(/puppet|typo/);

  page.on("dialog", (dialog) => dialog.accept());
  await open(page, `${fresh.address}/admin`);
  await page.getByRole("row", { name: /ines/ }).getByRole("button", { name: "Invite again" }).click();
  await expect(page.getByRole("status")).toContainText("Nothing has changed yet");
  await page.getByRole("row", { name: /dpo/ }).getByRole("button", { name: "Remove" }).click();
  await expect(page.getByRole("row", { name: /dpo/ })).not.toContainText("Compliance");
  await giveRole(page, fresh, "puppet", "compliance");
  await expect(page.getByRole("alert")).toContainText("nobody is left");
  const log = fresh.run("export", "--system", "_admin", "--format", "csv", "-o", "-");
  expect(log).toMatch(/asked for approval to make ines[^]*withdrew request[^]*denied request[^]*approved request/);
  await Promise.all([officer.close(), auditor.close()]);
});

test("an issuer waits for an officer who signs in there, even while their role has lapsed", async ({
  company,
  page,
  browser,
}) => {
  const { whosent, provider } = company;
  whosent.run(
    ...["issuer", "add", "corp", "--url", provider.issuer, "--human", "email=*@corp.example"],
    ...["--client-id", "whosent", "--client-secret-file", join(whosent.folder, "secret")],
    ...["--role", "compliance:groups=audit"],
  );
  const second = await Provider.start();
  const officer = await browser.newPage();
  await company.signIn(officer, "audrey");
  await expect(officer.getByRole("link", { name: "Approvals" })).toBeVisible();
  whosent.sql("UPDATE roles SET held_until = 0");

  await acceptInvitation(page, whosent.run("user", "add", "root", "--role", "admin"));
  await open(page, company.at("/admin/issuers"));
  await page.getByLabel("Name", { exact: true }).fill("second");
  await page.getByLabel("URL, exactly").fill(second.issuer);
  await page.getByLabel("Whosent's client id").fill("whosent");
  await page.getByLabel("Rule for who is a human").fill("email=*@second.example && groups");
  await page.getByLabel("Roles by claim").fill("auditor:groups=audit");
  await page.getByRole("button", { name: "Save the issuer" }).click();
  await expect(page.getByRole("alert")).toContainText("several joined by &&");
  await page.getByLabel("Rule for who is a human").fill("email=*@second.example && groups=staff");
  await page.getByRole("button", { name: "Save the issuer" }).click();
  await expect(page.getByRole("status")).toContainText("audrey@corp.example (corp) must first approve it");
  expect(whosent.run("issuer", "list")).not.toContain("second");

  await officer.context().clearCookies();
  await company.signIn(officer, "audrey", company.at("/approvals"));
  await expect(request(officer, "second")).toContainText("New: gives the role auditor:groups=audit");
  officer.on("dialog", (dialog) => dialog.accept());
  await officer.getByRole("button", { name: "Approve" }).click();
  await expect(officer.getByText("Nothing is waiting for approval")).toBeVisible();
  expect(whosent.run("issuer", "list")).toContain("email=*@second.example && groups=staff");
  await Promise.all([officer.close(), second.stop()]);
});
