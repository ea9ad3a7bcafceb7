// The list of machines, and a token that writes.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "../support/fixtures.js";
import { BINARY } from "../support/installation.js";
import { acceptInvitation, open } from "../support/steps.js";

test("an admin sees each machine's person and version, and revokes its key", async ({ page, fresh }) => {
  const connected = (person) => {
    const key = fresh.run("source", "add", `laptop-${person}`, "--system", "shop", "--person", person);
    const env = { HOME: join(fresh.folder, person), WHOSENT_TOKEN: key };
    const run = (words, input) => execFileSync(`${BINARY}-machine`, words, { env, input, stdio: "pipe" });
    run(["connect", fresh.address]);
    run(["hook"], JSON.stringify({ hook_event_name: "UserPromptSubmit", session_id: person, prompt: "Go on" }));
    run(["hook", "--flush"]);
    return run;
  };
  const [ofBo] = ["bo", "cy"].map(connected);
  fresh.run("source", "add", "backend", "--system", "shop");
  await acceptInvitation(page, fresh.run("user", "add", "adam", "--role", "admin"));
  await open(page, `${fresh.address}/admin/machines`);
  await expect(page.getByRole("rowheader")).toHaveText(["bo", "cy"]);
  const row = page.getByRole("row", { name: "laptop-bo" });
  await expect(row).toContainText(/whosent\/[\d.]+ \(linux\)/);

  page.on("dialog", (dialog) => dialog.accept());
  await row.getByRole("button", { name: "Revoke" }).click();
  await expect(page.getByRole("rowheader")).toHaveText(["cy"]);
  expect(() => ofBo(["doctor"])).toThrow();
});

test("a token makes changes only if its maker asked for that", async ({ page, fresh }) => {
  await acceptInvitation(page, fresh.run("user", "add", "remy", "--role", "responder"));
  const openIncident = async (writes) => {
    await open(page, `${fresh.address}/account`);
    await page.getByLabel("Let it also make every change").setChecked(writes);
    await page.getByRole("button", { name: "Make a token" }).click();
    const token = await page.getByText(/^whosent_(token|writer)_/).textContent();
    const request = { method: "POST", headers: { authorization: `Bearer ${token}` }, body: '{"title": "A leak"}' };
    return (await fetch(`${fresh.address}/v1/systems/shop/incidents`, request)).status;
  };
  expect([await openIncident(false), await openIncident(true)]).toEqual([403, 201]);
  await expect(page.getByRole("row")).toContainText(["Only reads", "Reads and writes"]);
});
