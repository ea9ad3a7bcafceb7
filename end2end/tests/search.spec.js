// One box for all of a reader's systems, and what a person, an agent or a token touched.
import { expect, test } from "../support/fixtures.js";
import { acceptInvitation, heading, open, rows, signIn } from "../support/steps.js";

const button = (page, name) => page.getByRole("button", { name, exact: true });
const column = (page, name) => page.getByRole("region", { name, exact: true }).locator("bdi");

async function search(page, words) {
  await page.getByLabel("Words to find").fill(words);
  await button(page, "Search").click();
}

test("a case number, part of a resource and a first name find their records", async ({ page, fresh, browser }) => {
  fresh.run("system", "add", "bank");
  const [shop, bank] = ["shop", "bank"].map((system) => fresh.run("source", "add", "app", "--system", system));
  const person = { subject: "u-1", name: "Zoë Invented" };
  await fresh.send(shop, [{ kind: "prompt", person, text: "Settle CASE-4711 <b>now</b>" }]);
  await fresh.send(bank, [{ kind: "tool_call", person, tool: "pay", resource: "accounts/4711" }]);
  await acceptInvitation(page, fresh.run("user", "add", "cora", "--role", "compliance"));
  await page.getByRole("link", { name: "Search", exact: true }).click();
  await search(page, "4711");
  await expect(rows(page)).toHaveText([/bank.*accounts\/4711/, /shop.*CASE-4711 <b>now<\/b>/]);
  await search(page, "///");
  await expect(page.getByRole("alert")).toContainText("needs a letter or a digit");
  await search(page, "accounts/");
  await expect(rows(page)).toHaveText([/bank/]);

  const saved = page.getByRole("region", { name: "Saved searches" });
  await page.getByLabel("A name for this search").fill("Accounts");
  await button(page, "Save it").click();
  await expect(saved.getByRole("link")).toHaveText(["Accounts"]);
  await search(page, "ZOE");
  await expect(rows(page)).toHaveCount(2);
  await page.getByLabel("A name for this search").fill("Accounts");
  await button(page, "Save it").click();
  await expect(saved.getByRole("alert")).toContainText("a saved search of that name");
  await saved.getByRole("link", { name: "Accounts" }).click();
  await expect(page.getByLabel("Words to find")).toHaveValue("accounts/");

  await page.getByText("Filters", { exact: true }).click();
  await page.getByLabel("System", { exact: true }).fill("bank");
  await button(page, "Search").click();
  await page.getByLabel("A name for the rule").fill("Accounts touched");
  await button(page, "Add the rule").click();
  await expect(page.getByText("now watches the new records of bank")).toBeVisible();
  await open(page, `${fresh.address}/systems/bank/findings`);
  await expect(page.getByRole("region", { name: "Rules" })).toContainText("1 record in one day with words: accounts/");

  const other = await browser.newPage();
  await acceptInvitation(other, fresh.run("user", "add", "audrey", "--role", "auditor", "--system", "shop"));
  await open(other, `${fresh.address}/search?q=4711`);
  await expect(rows(other)).toHaveText([/shop/]);
  await expect(other.getByRole("region", { name: "Saved searches" }).getByRole("link")).toHaveCount(0);
  await open(other, `${fresh.address}/systems/shop/records?kind=access`);
  await expect(rows(other)).toHaveText([/cora.*looked up the person u-1/]);
  await other.close();
});

test("closed text is said to be left out, and is searched on record", async ({ page, fresh }) => {
  const key = fresh.run("source", "add", "app", "--system", "shop");
  await fresh.send(key, [{ kind: "prompt", about: [{ subject: "c-1" }], text: "The claimant has lupus" }]);
  await acceptInvitation(page, fresh.run("user", "add", "audrey", "--role", "auditor"));
  await open(page, `${fresh.address}/search?q=lupus`);
  await expect(page.getByText("No record that you may read matches")).toBeVisible();
  await page.getByRole("link", { name: "Search the text of shop, on record" }).click();
  await expect(rows(page)).toHaveText([/The claimant has lupus/]);
  await open(page, `${fresh.address}/systems/shop/records?kind=access`);
  await expect(rows(page)).toHaveText([/audrey.*searched the closed text/]);
});

test("from an unauthorised action, a graph shows what else its token and its person touched", async ({
  page,
  demo,
}) => {
  await signIn(page, demo, "responder", "/systems/support/records?authorisation=unauthorised&kind=action");
  await rows(page).getByRole("link").first().click();
  await page.getByRole("link", { name: "this token" }).click();
  await expect(heading(page)).toHaveText("What was touched");
  await expect(column(page, "Agents")).toHaveText(["researcher"]);
  await expect(column(page, "Tools")).toHaveText(["export_record", "read_record"]);
  await expect(column(page, "Resources")).toHaveText(["crm/customer-88"]);
  await page.getByRole("link", { name: /Alice Invented/ }).click();
  await expect(column(page, "Agents")).toHaveText(["planner", "researcher"]);
});

test("with 200 systems, the first page shows which need attention and why", async ({ page, fresh }) => {
  test.slow();
  await acceptInvitation(page, fresh.run("user", "add", "ada", "--role", "admin"));
  fresh.run("user", "add", "ada", "--role", "compliance");
  for (let number = 1; number < 200; number++) {
    const form = { name: `system-${number}` };
    await expect(await page.request.post(`${fresh.address}/api/add-system`, { form })).toBeOK();
  }
  const key = fresh.run("source", "add", "app", "--system", "system-177");
  await fresh.send(key, Array(5).fill({ kind: "tool_call", tool: "pay", outcome: "denied" }));

  const first = page.getByRole("region", { name: "Systems" }).locator("tbody tr").first();
  // The server looks for findings once a minute.
  await expect(async () => {
    await open(page, fresh.address);
    await expect(first).toContainText(/system-177.*Repeatedly denied calls/, { timeout: 1000 });
  }).toPass({ intervals: [5000] });
  await expect(first).toBeInViewport();
  await open(page, `${fresh.address}/search?q=pay`);
  await expect(rows(page)).toHaveText(Array(5).fill(/system-177/));
});
