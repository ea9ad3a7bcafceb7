// Privileged access between two people, policies, holds and erasure.
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "../support/fixtures.js";
import { acceptInvitation, chain, open, rows, signIn, verification } from "../support/steps.js";

const CALL = {
  kind: "tool_call",
  session: "s-1",
  tool: "refund",
  person: { subject: "ada@example.com", name: "Ada Example" },
  text: "Refund to client@example.org <b>now</b>",
};

/** A responder on `page`, an approver in a browser of their own, and one record. */
async function staff(fresh, page, browser) {
  const [index] = await fresh.send(fresh.run("source", "add", "app", "--system", "shop"), CALL);
  const approver = await (await browser.newContext()).newPage();
  await Promise.all([
    acceptInvitation(page, fresh.run("user", "add", "rita", "--role", "responder")),
    acceptInvitation(approver, fresh.run("user", "add", "carl", "--role", "compliance")),
  ]);
  const at = (path) => `${fresh.address}/systems/shop/${path}`;
  return { approver, record: at(`records/${index}`), access: at("access"), at };
}

async function ask(page, record) {
  await open(page, record);
  await expect(page.locator("blockquote")).toHaveText("Refund to [email] <b>now</b>");
  await page.getByRole("link", { name: "For this session" }).click();
  await expect(page.getByRole("status")).toContainText("1 detail and 0 digests can still be read");
  await page.getByLabel("Reason").fill("The refund went astray");
  await page.getByLabel("Ticket").fill("INC-7");
}

test("a request is approved by someone else, the detail is read, and access expires", async ({
  fresh,
  page,
  browser,
}) => {
  const { approver, record, access, at } = await staff(fresh, page, browser);
  await ask(page, record);
  // The shortest that the page offers is a quarter of an hour.
  await page.locator("select[name=seconds] option:checked").evaluate((option) => (option.value = "18"));
  await page.getByRole("button", { name: "Request access" }).click();
  await expect(page.getByLabel("Waiting or in force")).toContainText("Pending");
  await expect(page.getByRole("button", { name: "Approve" })).toHaveCount(0);

  await open(approver, access);
  await approver.getByRole("button", { name: "Approve" }).click();
  await expect(approver.getByText("Approved by carl")).toBeVisible();
  // The responder's page learns of it unasked.
  await expect(page.getByText("Approved by carl")).toBeVisible();
  await open(page, record);
  await page.getByRole("button", { name: "Open them" }).click();
  await expect(page.getByLabel("Guarded parts").locator("pre")).toHaveText(CALL.text);
  await expect(async () => {
    await open(approver, access);
    await expect(approver.getByLabel("History")).toContainText("Expired", { timeout: 1000 });
  }).toPass({ intervals: [2000] });
  // What was opened leaves the tab unasked.
  await expect(page.getByLabel("Guarded parts")).toContainText("These need a grant");
  await expect(page.getByLabel("Guarded parts").locator("pre")).toHaveCount(0);
  await open(approver, at("records?kind=access"));
  await expect(rows(approver)).toHaveText([/rita.*read the detail of record 1/]);
});

test("break-glass opens at once, alerts, and stays flagged until it is reviewed", async ({ fresh, page, browser }) => {
  const received = [];
  const hook = createServer(async (request, response) => {
    received.push({ headers: request.headers, body: await text(request) });
    response.end();
  });
  await once(hook.listen(0, "127.0.0.1").unref(), "listening");
  const secret = fresh.run("webhook", "set", `http://127.0.0.1:${hook.address().port}/`, "--system", "shop");
  const { approver, record, access } = await staff(fresh, page, browser);
  await ask(page, record);
  await page.getByLabel("Break the glass").check();
  await page.getByRole("button", { name: "Request access" }).click();
  await expect(page.getByText("Break-glass, not reviewed")).toBeVisible();
  await open(page, record);
  await page.getByRole("button", { name: "Open them" }).click();
  await expect(page.getByLabel("Guarded parts")).toContainText("client@example.org");

  await expect.poll(() => received).toHaveLength(1);
  const [{ headers, body }] = received;
  const mac = createHmac("sha256", Buffer.from(secret.slice("whsec_".length), "base64"));
  const signature = mac.update(`${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`).digest("base64");
  expect([headers["webhook-signature"], JSON.parse(body).url]).toEqual([`v1,${signature}`, access]);
  expect(body).not.toMatch(/rita|refund|INC-7|s-1/i);

  await open(approver, `${fresh.address}/systems/shop`);
  await approver.getByRole("link", { name: /^Review break-glass access #/ }).click();
  approver.once("dialog", (question) => question.accept());
  await approver.getByRole("button", { name: "Revoke" }).click();
  await expect(approver.getByLabel("Waiting or in force")).toContainText(/Revoked.*not reviewed/);
  await approver.getByLabel("What you found").fill("Justified");
  await approver.getByRole("button", { name: "Mark as reviewed" }).click();
  await expect(approver.getByLabel("History")).toContainText("Reviewed by carl");
  await expect
    .poll(() => received.map((one) => JSON.parse(one.body).event).sort())
    .toEqual(["break_glass", "reviewed", "revoked"]);
});

test("compliance previews a policy, and erases a person once their hold is released", async ({ fresh, page }) => {
  const [index] = await fresh.send(fresh.run("source", "add", "app", "--system", "shop"), CALL);
  const at = (path) => `${fresh.address}/systems/shop/${path}`;
  page.on("dialog", (dialog) => dialog.accept());
  await acceptInvitation(page, fresh.run("user", "add", "carl", "--role", "compliance"));
  await open(page, at("policy"));
  await page.getByLabel("Keep summary for").fill("3 months");
  await page.getByLabel("Patterns of personal data").fill("EMP-[0-9]+");
  await page.getByLabel("Sample text").fill("Ada Example is EMP-123");
  await page.getByRole("button", { name: "Preview" }).click();
  await expect(page.getByRole("alert")).toContainText("give each + or * a bound");
  await page.getByLabel("Patterns of personal data").fill("EMP-[0-9]{1,9}");
  await page.getByRole("button", { name: "Preview" }).click();
  await expect(page.getByLabel("Preview")).toContainText("[name] is [masked]");
  await expect(page.getByLabel("Preview").getByRole("row", { name: /Summary/ })).toContainText(/01, from/);
  await page.getByRole("button", { name: "Save the policy" }).click();
  await expect(page.getByRole("link", { name: /Policy #/ })).toBeVisible();
  await expect(page.getByLabel("Patterns of personal data")).toHaveValue("EMP-[0-9]{1,9}");

  await open(page, at("holds?person=ada@example.com"));
  await page.getByLabel("Reason").fill("A claim is pending");
  await page.getByLabel("To be reviewed by").fill("2099-01-01");
  await page.getByRole("button", { name: "Place the hold" }).click();
  await expect(page.getByLabel("Holds", { exact: true })).toContainText("In force");
  await open(page, `${fresh.address}/people?subject=ada@example.com`);
  await page.getByRole("button", { name: "Preview the erasure" }).click();
  await expect(page.getByRole("status")).toContainText(/Nothing has been erased.*would wait, kept by the legal hold/);
  expect(fresh.run("erase", "--person", "ada@example.com", "--system", "shop", "--dry-run")).toContain("is about: 1.");
  await page.getByLabel("Reason for erasing").fill("Article 17");
  await page.getByRole("button", { name: "Erase this person" }).click();
  await expect(page.getByRole("status").first()).toContainText(
    "Refused for now, and queued: records are kept by the legal hold",
  );
  await expect(page.getByText("Nothing has been erased")).toHaveCount(0);
  await open(page, at("holds"));
  await page.getByRole("button", { name: "Release" }).click();
  await expect(page.getByText("Released on")).toBeVisible();
  expect(fresh.run("retention", "run")).toContain("are erased");

  await open(page, at(`records/${index}`));
  await expect(chain(page)).toHaveText(["Erased", "refund"]);
  await expect(verification(page)).toContainText("Verified against the server's key");
  await page
    .getByRole("row", { name: /^Person/ })
    .getByRole("link", { name: /Removal #/ })
    .click();
  await expect(page.locator(".sentence")).toContainText("Removed person, summary, detail of 1 record");
  expect(() => fresh.run("erase", "--person", "ada@example.com", "--system", "shop", "--reason", "Again")).toThrow(
    "has no record",
  );
});

test("the demo has a pending request, a hold and an erased person", async ({ demo, page }) => {
  await signIn(page, demo, "compliance", "/systems/lending/access");
  await expect(page.getByLabel("Waiting or in force")).toContainText(/Pending.*INC-2041/);
  await page.getByRole("link", { name: "Holds" }).click();
  await expect(page.getByLabel("Holds", { exact: true })).toContainText("In force");
  await open(page, `${demo.address}/systems/lending/records?kind=tool_call&tool=query_portfolio&attribution=asserted`);
  await expect(rows(page)).toHaveText([/Erased/]);
});
