// The pages' WASM comes in chunks.
import { expect, test } from "../support/fixtures.js";
import { heading, live, open, signIn } from "../support/steps.js";

/** Each file of WASM that this document has fetched, with what asked for it. */
const fetched = (page) =>
  page.evaluate(() =>
    performance
      .getEntriesByType("resource")
      .filter(({ name }) => name.endsWith(".wasm"))
      .map(({ name, initiatorType }) => [name.split("/").at(-1), initiatorType])
      .sort(),
  );

test("a page preloads its own chunk alone, and a link fetches the next once", async ({ page, demo }) => {
  await signIn(page, demo, "auditor");
  await open(page, `${demo.address}/account`);
  const first = [
    ["split_account.wasm", "link"],
    ["whosent_pages_bg.wasm", "link"],
  ];
  expect(await fetched(page)).toEqual(first);
  for (const name of ["Search", "Inbox", "Search"]) {
    await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name }).click();
    await expect(heading(page)).toHaveText(name);
  }
  expect(await fetched(page)).toEqual(
    [["split_portfolio.wasm", "fetch"], ["split_search.wasm", "fetch"], ...first].sort(),
  );
});

test("a tab whose build the server no longer has loads the next page as a document", async ({ browser, demo }) => {
  // Not the fixture's page, which takes a failed request for a fault.
  const page = await browser.newPage();
  await signIn(page, demo, "auditor", "/systems/lending");
  await page.evaluate(() => (window.isFirstDocument = true));
  const gone = (route) => route.fulfill({ status: 404 });
  const onlyFirst = async (route) => ((await isFirstDocument()) ? gone(route) : route.continue());
  const isFirstDocument = () => page.evaluate(() => window.isFirstDocument).catch(() => false);
  await page.route("**/split_records.wasm", onlyFirst);
  await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "Records" }).click();
  await expect(page.locator("table.records")).toBeVisible();
  await live(page);
  expect([await isFirstDocument(), new URL(page.url()).pathname]).toEqual([undefined, "/systems/lending/records"]);
  await page.close();
});

test("a page whose chunk fails to load stays usable without it", async ({ browser, demo }) => {
  const page = await browser.newPage();
  await page.route("**/split_signing_in.wasm", (route) => route.abort());
  await page.goto(`${demo.address}/sign-in`);
  await expect(page.locator("html.scriptless")).toBeAttached();
  await page.getByLabel("Name").fill("auditor");
  await page.getByLabel("Password").fill(demo.passwords.auditor);
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(page.getByRole("button", { name: "Sign out" })).toBeVisible();
  await page.close();
});
