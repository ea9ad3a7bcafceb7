// What every form must do: act on what it shows, keep its text to itself, and lose nothing when it fails.
import { expect, test } from "../support/fixtures.js";
import { expectSoundLooks } from "../support/looks.js";
import { acceptInvitation, live, open } from "../support/steps.js";

const button = (page, name) => page.getByRole("button", { name, exact: true });
const call = (session, more = {}) => ({ kind: "tool_call", tool: "pay", session, person: { subject: "ada" }, ...more });

async function enter(page, whosent, name, role, path) {
  await acceptInvitation(page, whosent.run("user", "add", name, "--role", role));
  await open(page, whosent.address + path);
}

const record = (whosent, events) => whosent.send(whosent.run("source", "add", "app", "--system", "shop"), events);

async function giveRole(page, name, fields = {}) {
  await page.getByLabel("Account, new or present").fill(name);
  for (const [label, value] of Object.entries(fields)) await page.getByLabel(label).fill(value);
  await button(page, "Give the role").click();
  await expect(page.getByLabel("Account, new or present")).toHaveValue("");
}

test("a choice and a typed text stay as they are shown when the list above them changes", async ({ page, fresh }) => {
  await enter(page, fresh, "root", "admin", "/admin");
  const system = page.getByRole("combobox", { name: /^In/ });
  await system.selectOption("shop");
  await page.getByLabel("Account, new or present").fill("ines");
  await page.getByLabel("Name, for URLs and commands").fill("alpha");
  await button(page, "Add a system").click();
  await expect(page.getByRole("rowheader", { name: "alpha alpha" })).toBeVisible();
  await expect(page.getByLabel("Name, for URLs and commands")).toHaveValue("");
  await button(page, "Give the role").click();
  await expect(page.getByRole("row", { name: /ines/ })).toContainText("Auditor of shop");

  await page.getByLabel("Name, for URLs and commands").fill("Shop");
  await button(page, "Add a system").click();
  await expect(page.locator("label:has([aria-invalid]) + [role=alert]")).toContainText('a system named "shop"');
});

test("one of two periods is removed, and each link stays and names its holder until it is dead", async ({
  page,
  fresh,
}) => {
  await enter(page, fresh, "root", "admin", "/admin");
  page.on("dialog", (question) => question.accept());
  await giveRole(page, "ines", { "Records from": "2026-01-01", "Records up to": "2026-04-01" });
  await giveRole(page, "ines", { "Records from": "2026-07-01", "Records up to": "2026-10-01" });
  await giveRole(page, "omar");
  await expect(page.locator(".secret p")).toHaveText([/lets omar choose/, /lets ines choose/]);
  const row = page.getByRole("row", { name: /ines/ });
  await row.locator("form", { hasText: "1 Jan 2026" }).getByRole("button").click();
  await expect(row.locator("form.item")).toHaveText([/1 Jul 2026/]);

  await row.getByRole("button", { name: "End access" }).click();
  await expect(page.locator(".secret p")).toHaveText([/lets omar choose/]);
  await expect(row).toContainText("Cannot sign in");
  await page.keyboard.press("Tab");
  await row.getByRole("button", { name: "Remove" }).press("Enter");
  await row.getByRole("button", { name: "Delete" }).press("Enter");
  await expect(row).toHaveCount(0);
});

test("a hold cannot be placed on another choice than the fields show", async ({ page, fresh }) => {
  await record(fresh, [call("one"), call("two")]);
  await enter(page, fresh, "cora", "compliance", "/systems/shop/holds");
  await page.getByLabel("Reason").fill("A dispute");
  await page.getByLabel("Session").fill("one ");
  await expect(button(page, "Place the hold")).toBeHidden();

  await page.getByLabel("Person").fill("ada");
  await button(page, "Choose").click();
  await expect(page.getByRole("alert")).toContainText("Choose just one");
  await expect(page.getByLabel("Person")).toHaveValue("ada");
  await expect(button(page, "Place the hold")).toBeHidden();

  await page.getByLabel("Person").fill("");
  await button(page, "Choose").click();
  await expect(page.getByText(/It would cover .*one.*: 1 record/)).toBeVisible();
  await expect(button(page, "Place the hold")).toBeVisible();
});

test("filters follow the address, and an hour that the clocks repeat stays the same hour", async ({ page, fresh }) => {
  await record(fresh, [call("one"), call("two")]);
  await enter(page, fresh, "ines", "auditor", "/systems/shop/records");
  await page.getByLabel("Session").fill("one");
  await button(page, "Filter").click();
  await expect(page.locator(".matching")).toHaveText("1 record");
  await page.getByRole("link", { name: "Clear" }).click();
  await expect(page.getByLabel("Session")).toHaveValue("");
  await page.goBack();
  await expect(page.getByLabel("Session")).toHaveValue("one");

  await page.context().addCookies([{ name: "whosent-zone", value: "Europe/Berlin", url: fresh.address }]);
  await open(page, `${fresh.address}/systems/shop/records?from=2026-10-25T01:30:00Z`);
  await page.getByLabel("Tool", { exact: true }).fill("pay");
  await button(page, "Filter").click();
  await expect(page).toHaveURL(/from=2026-10-25T01%3A30%3A00Z.*tool=pay/);
});

test("the second of two people to save a policy is told, and keeps what they typed", async ({ page, fresh }) => {
  const other = await (await page.context().browser().newContext()).newPage();
  await enter(page, fresh, "cora", "compliance", "/systems/shop/policy");
  await enter(other, fresh, "omar", "compliance", "/systems/shop/policy");
  for (const [one, pattern] of [
    [other, "EMP-[0-9]{6}"],
    [page, "CASE-[0-9]{4}"],
  ]) {
    await one.getByLabel("Patterns of personal data").fill(pattern);
    await button(one, "Preview").click();
    await button(one, "Save the policy").click();
    await expect(other.getByText("What policy")).toHaveCount(1);
  }
  await expect(page.getByRole("alert")).toContainText("Omar has saved policy");
  await expect(page.getByLabel("Patterns of personal data")).toHaveValue("CASE-[0-9]{4}");
  await other.getByText("What policy").click();
  await expect(other.locator("samp", { hasText: "EMP-" })).toBeVisible();
  await other.context().close();
});

test("an edit keeps what was not retyped, and no stored credential goes to a new URL", async ({ page, fresh }) => {
  await enter(page, fresh, "root", "admin", "/admin/upstreams");
  await page.getByLabel("Name", { exact: true }).fill("crm");
  await page.getByLabel("URL", { exact: true }).fill("https://crm.invalid/mcp");
  await page.getByLabel("Tools to offer").fill("read_record");
  await page.getByLabel("Stored credential").fill("Bearer made-up");
  await button(page, "Save the upstream").click();
  await page.getByRole("link", { name: "Edit crm" }).click();
  await expect(page.getByLabel("Tools to offer")).toHaveValue("read_record");
  await expectSoundLooks(page, "the edit of crm");
  expect(await page.content()).not.toContain("made-up");
  await page.getByLabel("Seconds to answer").fill("5");
  await button(page, "Save the upstream").click();
  await expect.poll(() => fresh.run("upstream", "list")).toMatch(/stored credential.*read_record.*5 seconds/s);

  await open(page, page.url());
  await page.getByLabel("URL", { exact: true }).fill("https://elsewhere.invalid/mcp");
  await button(page, "Save the upstream").click();
  await expect(page.getByRole("alert")).toContainText("Give the credential again");
});

test("a note and a receipt stay with what they were for", async ({ page, fresh }) => {
  const [first, second] = await record(fresh, [call("one"), call("two", { person: { subject: "bo" } })]);
  await enter(page, fresh, "cora", "compliance", `/systems/shop/records/${first}?sample=${first}.${second}`);
  await page.getByLabel("What you found").fill("Meant for the first");
  await page.getByRole("link", { name: "Next" }).click();
  await expect(page.getByLabel("Sample")).toContainText("Action 2");
  await expect(page.getByLabel("What you found")).toHaveValue("");

  page.on("dialog", (question) => question.accept());
  await open(page, `${fresh.address}/people?subject=ada`);
  await page.getByLabel("Reason for erasing").fill("Asked");
  await button(page, "Erase this person").click();
  await expect(page.getByText("Erasure of ada in Shop assistant")).toBeVisible();
  await page.getByLabel("Their id").fill("bo");
  await button(page, "Find").click();
  await expect(button(page, "Erase this person")).toBeVisible();
  await expect(page.getByText("Erasure of ada")).toHaveCount(0);
});

test("a second click, 350 ms after the first, does nothing", async ({ page, fresh }) => {
  await enter(page, fresh, "ines", "auditor", "/account");
  // A notice would move the button away, and the test would pass without the guard.
  await page.evaluate(() => document.querySelector(".notices").toggleAttribute("hidden"));
  await button(page, "Make a token").scrollIntoViewIfNeeded();
  const { x, y } = await button(page, "Make a token").boundingBox();
  for (const pause of [350, 1000]) {
    await page.mouse.click(x + 5, y + 5);
    await page.waitForTimeout(pause);
  }
  await expect(button(page, "Revoke")).toHaveCount(1);
});

test("a form keeps its text when the network is cut or the session has ended", async ({ browser, fresh }) => {
  // Not the fixture's page, which takes a failed request for a fault.
  const page = await browser.newPage();
  await enter(page, fresh, "rui", "responder", "/systems/shop/incidents");
  await page.getByLabel("What happened").fill("A refund went out twice");
  await page.context().setOffline(true);
  await button(page, "Open the file").click();
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await page.context().setOffline(false);
  await page.context().clearCookies();
  await page.getByLabel("What happened").press("Enter");
  await expect(page.getByRole("alert")).toContainText("Your session has ended");
  await expect(page.getByLabel("What happened")).toHaveValue("A refund went out twice");

  await page.goto(`${fresh.address}/v1/systems/shop/export?format=csv`);
  await expect(page.getByRole("alert")).toContainText("Nothing was downloaded");
  await page.close();
});

test("a form that is sent before the WASM has loaded shows its key, or asks first", async ({ page, fresh }) => {
  await enter(page, fresh, "root", "admin", "/admin");
  const early = async (act) => {
    let resolve;
    const promise = new Promise((settle) => (resolve = settle));
    await page.route("**/whosent_pages_bg.wasm", (request) => promise.then(() => request.continue()), { times: 1 });
    await page.reload({ waitUntil: "commit" });
    await act();
    resolve();
    await live(page);
  };
  await early(async () => {
    await page.getByLabel("Source", { exact: true }).fill("till");
    await button(page, "Make an ingest key").click();
  });
  await expect(page.locator(".secret")).toContainText("the source till of shop");

  const asked = page.waitForEvent("dialog").then(async (question) => (await question.dismiss(), question.message()));
  await early(() => button(page, "Revoke").click());
  expect(await asked).toContain("Revoke the key of till?");
  expect(fresh.run("source", "list", "--system", "shop")).not.toContain("revoked");
});

test("what cannot work is refused: an issuer's wrong URL or system, and a report before awareness", async ({
  page,
  company,
}) => {
  const { whosent } = company;
  await enter(page, whosent, "root", "admin", "/admin/issuers");
  await page.getByRole("link", { name: "Edit corp" }).click();
  const url = page.getByLabel("URL, exactly as in its tokens");
  await expectSoundLooks(page, "the edit of corp");
  const roles = page.getByLabel("Roles by claim");
  await expect(url).not.toHaveValue("");
  await url.fill(`${await url.inputValue()}/`);
  await page.getByLabel("Client secret").fill("made-up");
  await button(page, "Save the issuer").click();
  await expect(page.getByRole("alert")).toContainText("its URL must be exactly that");
  await roles.fill("auditor@nowhere:groups=audit");
  await button(page, "Save the issuer").click();
  await expect(page.getByRole("alert")).toContainText('no system named "nowhere"');

  whosent.run("system", "add", "till");
  await enter(page, whosent, "rui", "responder", "/systems/till/incidents");
  await page.getByLabel("What happened").fill("A leak");
  await button(page, "Open the file").click();
  await expect(button(page, "Record the assessment")).toBeVisible();
  await live(page);
  await page.getByLabel("Aware since").fill("2026-06-02T09:00");
  await button(page, "Record the assessment").click();
  await expect(page.getByText(/recorded awareness/)).toBeVisible();
  await page.getByLabel("Sent").fill("2026-06-01T09:00");
  await button(page, "Record the report").click();
  await expect(page.getByRole("alert")).toBeInViewport();
  await page.getByLabel("Sent").fill("2026-06-03T09:00");
  await button(page, "Record the report").click();
  page.on("dialog", (question) => question.accept());
  await page.getByRole("button", { name: /^Withdraw the report/ }).click();
  await expect(page.getByText(/withdrew the record of a report/)).toBeVisible();
});

test("a system is renamed in the menu too, and a retired one takes no events", async ({ page, fresh }) => {
  const key = fresh.run("source", "add", "app", "--system", "shop");
  await enter(page, fresh, "root", "admin", "/admin");
  page.on("dialog", (question) => question.accept());
  await page.getByText("Change shop").click();
  await page.getByLabel("New title").fill("Till assistant");
  await button(page, "Rename").click();
  await expect(page.getByRole("rowheader", { name: "Till assistant shop" })).toBeVisible();
  await expect(page.getByText("Shop assistant")).toHaveCount(0);

  await live(page);
  await page.getByText("Change shop").click();
  await button(page, "Retire it").click();
  await expect(page.getByRole("rowheader", { name: /Till assistant/ })).toContainText("Retired");
  await expect(fresh.send(key, [call("one")])).rejects.toThrow(/401/);
});

test("a provider's user gets no password form, no second account and no alias that matches nothing", async ({
  page,
  company,
}) => {
  const { whosent, provider } = company;
  provider.accounts.set("audrey", { email: "Audrey@Corp.Example", groups: ["audit"] });
  // The server listens at 127.0.0.1.
  await company.signIn(page, "audrey", company.at("/account").replace("127.0.0.1", "localhost"));
  await expect(button(page, "Make a token")).toBeVisible();
  await expect(page.getByLabel("New password")).toHaveCount(0);

  await enter(page, whosent, "root", "admin", "/admin");
  await page.getByLabel("Account, new or present").fill("audrey@corp.example");
  await button(page, "Give the role").click();
  await expect(page.getByRole("alert")).toContainText("second account");
  expect(whosent.run("user", "list").split("\n")).toHaveLength(2);

  await enter(page, whosent, "cora", "compliance", "/aliases");
  await page.getByLabel("Subject", { exact: true }).fill("audrey");
  await page.getByLabel("Other subject").fill("a-17");
  await button(page, "Link them").click();
  await expect(page.getByRole("alert")).toContainText(`signs in at ${provider.issuer}`);
  await page.getByLabel("Its issuer, if it has one").fill(provider.issuer);
  await button(page, "Link them").click();
  await expect(button(page, "Unlink")).toHaveCount(2);
});
