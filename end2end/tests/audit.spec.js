// The auditor's job from start to end.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, sample, test } from "../support/fixtures.js";
import {
  PASSWORD,
  acceptInvitation,
  chain,
  download,
  heading,
  live,
  open,
  pinKey,
  rows,
  signIn,
  verification,
} from "../support/steps.js";

const pdfText = (file) => execFileSync("pdftotext", ["-layout", file, "-"], { encoding: "utf8" });

test("an auditor traces a real sub-agent's call to its person, verifies it and exports", async ({ page, fresh }) => {
  const folders = [sample("transcripts/claude-code"), sample("transcripts/codex")];
  fresh.run("import", ...folders, "--system", "shop", "--person", "ada@example.com");
  await acceptInvitation(page, fresh.run("user", "add", "ines", "--role", "auditor"));
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(heading(page)).toHaveText("Sign in");
  fresh.passwords.ines = PASSWORD;
  await signIn(page, fresh, "ines");

  await page.getByRole("main").getByRole("link", { name: "Shop assistant" }).click();
  await page.locator(".tile").getByRole("link", { name: "54", exact: true }).click();
  await expect(page.locator(".matching")).toHaveText("54 records");
  await page.getByLabel("Session").fill("64f42b5c-9da1-4e5f-9ec1-aae47ca0f4c8");
  await page.getByLabel("Kind").selectOption("tool_call");
  await page.getByRole("button", { name: "Filter" }).click();
  await expect(page.locator(".matching")).toHaveText("8 records");
  await rows(page).first().getByRole("link").click();

  await expect(chain(page)).toHaveCount(4);
  await expect(chain(page).first()).toHaveText("ada@example.com");
  await expect(page.locator(".sentence")).toContainText(
    /ada@example\.com directed .+, which delegated to .+, which called/,
  );
  await expect(page.locator(".trail > li .step-heading")).toContainText([/^Prompt/, /^Spawn agent/, /^Tool call/]);
  await expect(verification(page)).toContainText("Verified against the server's key");
  await expect(verification(page).locator(".checks strong")).toHaveText([
    "Signature: passed",
    "Parts: passed",
    "Merkle proof: passed",
  ]);
  const key = fresh.run("key", "show", "--system", "shop");
  await pinKey(page, key);
  await expect(verification(page)).toContainText("Verified against your key");
  const leafHash = await page.locator("dt:text-is('Leaf hash') + dd").innerText();

  await page.getByRole("link", { name: /^Prompt #/ }).click();
  await expect(heading(page)).toContainText("Prompt");
  await expect(verification(page)).toContainText("Verified against your key");

  await page.getByRole("link", { name: "Overview" }).click();
  const report = pdfText(await download(page, "PDF report"));
  for (const words of ["Article 12", "Shop assistant", "name of 1 person", "54"]) expect(report).toContain(words);
  expect(report).not.toContain("ada@example.com");
  expect(readFileSync(await download(page, "CSV"), "utf8")).toContain(leafHash);
  const bundle = await download(page, "Bundle");

  await page.getByRole("link", { name: "Verify a file" }).click();
  await expect(heading(page)).toHaveText("Verify a file");
  await pinKey(page, key);
  await page.getByLabel("Drop a bundle").setInputFiles(bundle);
  await expect(verification(page)).toContainText("Verified against your key");
});

test("every figure of the overview leads to as many records", async ({ page, demo }) => {
  await signIn(page, demo, "auditor", "/systems/lending");
  const figures = await page
    .locator(".tile .figure a, .tile p a, .bars a")
    .evaluateAll((links) =>
      links.map((link) => [
        link.href,
        (link.querySelector(".count")?.firstChild ?? link).textContent.match(/[\d,]+/)[0],
      ]),
    );
  const column = page.locator("details tbody a[href]").last();
  figures.push([demo.address + (await column.getAttribute("href")), await column.textContent()]);
  expect(figures.length).toBeGreaterThan(12);
  for (const [href, count] of figures) {
    expect(await (await page.request.get(href)).text(), href).toMatch(
      new RegExp(`class="matching"[^>]*>${count} records?<`),
    );
  }
});

test("a filtered page of records is a URL that shows a colleague the same", async ({ page, demo, browser }) => {
  await signIn(page, demo, "auditor", "/systems/lending/records");
  await page.getByLabel("Agent", { exact: true }).fill("credit-analyst");
  await page.getByLabel("Up to").fill(new Date(Date.now() - 7 * 86_400_000).toISOString().slice(0, 16));
  await page.getByLabel("Agent", { exact: true }).press("Enter");
  await expect(rows(page).filter({ hasNotText: "credit-analyst" })).toHaveCount(0);
  const indexes = (on) => rows(on).locator(".index");
  const firstPage = await indexes(page).allTextContents();
  await page.getByRole("link", { name: "Older" }).click();
  await expect(page.getByRole("link", { name: "Newest" })).toBeVisible();
  const secondPage = await indexes(page).allTextContents();
  expect(new Set([...firstPage, ...secondPage]).size).toBe(100);
  await expect(rows(page).first().locator("time")).toContainText(/UTC\+[12]$/);

  const colleague = await browser.newPage({ timezoneId: "Asia/Seoul" });
  await signIn(colleague, demo, "compliance", page.url().slice(demo.address.length));
  await expect(indexes(colleague)).toHaveText(secondPage);
  await expect(rows(colleague).first().locator("time")).toContainText("UTC+9");
  await colleague.close();
});

test("logged text stays text in pages, CSV and PDF", async ({ page, fresh }) => {
  const markup = `</script><img src=x onerror="document.title='run'"><!--`;
  const event = {
    kind: "tool_call",
    person: { subject: "=1+1", name: "#panic()" },
    agents: [markup],
    tool: "@SUM(A1)",
    text: markup,
  };
  const [index] = await fresh.send(fresh.run("source", "add", "till", "--system", "shop"), [event]);
  await acceptInvitation(page, fresh.run("user", "add", "ines", "--role", "auditor"));
  await open(page, `${fresh.address}/systems/shop/records/${index}`);
  await expect(page.locator("blockquote")).toHaveText(markup);
  await expect(verification(page)).toContainText("Verified against the server's key");
  await page.goto(`${fresh.address}/systems/shop/records`);
  await live(page);
  await expect(rows(page).first()).toContainText(markup);
  await expect(page.getByRole("main").locator("img")).toHaveCount(0);

  const csv = readFileSync(await download(page, "CSV"), "utf8");
  expect(csv).toContain("'=1+1");
  expect(csv).not.toMatch(/,"?[=@]/);
  await open(page, `${fresh.address}/systems/shop/report`);
  await page.getByText("Language, names and recipient").click();
  await page.getByLabel("Add the annex").check();
  expect(pdfText(await download(page, "PDF report"))).toContain("#panic()");
});
