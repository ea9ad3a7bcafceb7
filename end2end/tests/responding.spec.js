// What a responder needs at once: lag, everything that touched a resource, and a way on when nobody can approve.
import { execFileSync } from "node:child_process";
import { expect, test } from "../support/fixtures.js";
import { acceptInvitation, download, open, rows } from "../support/steps.js";

test("a responder alone on call finds, notes and hands over", async ({ page, fresh }) => {
  const time = new Date(Date.now() - 3 * 3_600_000).toISOString();
  const call = (resource) => ({ kind: "tool_call", session: "s", tool: "read", resource, time });
  await fresh.send(fresh.run("source", "add", "app", "--system", "shop"), ["crm/88", "crm/8", "crm/88"].map(call));
  await acceptInvitation(page, fresh.run("user", "add", "rita", "--role", "responder"));
  const at = (path) => `${fresh.address}/systems/shop${path}`;

  await open(page, at(""));
  await expect(page.getByLabel("Ingest").locator("tbody tr")).toHaveText([/app.*3 hours/]);
  await open(page, at("/records/1"));
  await page.getByRole("link", { name: "crm/88", exact: true }).last().click();
  await expect(rows(page)).toHaveCount(2);

  await open(page, at("/session?session=s"));
  await expect(page.getByLabel("Hand over").getByRole("link")).toHaveText(["Request access"]);
  await page.getByRole("link", { name: "Request access" }).click();
  await expect(page.getByText("a request may wait for nobody")).toBeVisible();

  await open(page, at("/incidents"));
  await page.locator("main input[name=title]").fill("A leak");
  await page.locator("main input[name=title]").press("Enter");
  await page.getByLabel("A record's number").fill("3");
  await page.getByRole("button", { name: "Pin the record" }).click();
  await expect(page.getByRole("button", { name: "Unpin record 3" })).toBeVisible();
  await expect(page.getByLabel("A record's number")).toHaveValue("");

  const read = "import sys, zipfile; print(zipfile.ZipFile(sys.argv[1]).read('records.ocsf.jsonl').decode())";
  const lines = execFileSync("python3", ["-c", read, await download(page, "PDF with its bundle")], {
    encoding: "utf8",
  });
  const indexes = lines
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).metadata.sequence);
  expect(indexes.filter((index) => index <= 3)).toEqual([3]);
});
