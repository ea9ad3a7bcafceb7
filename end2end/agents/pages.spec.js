// What an auditor sees of the nested run, once every route has reported it.
import { expect } from "@playwright/test";
import { acceptInvitation, chain, live, open, verification } from "../support/steps.js";
import { test } from "./office.js";
import { replay } from "./replay.js";
import { RUNS } from "./runs.js";

test("the session shows the refused Write as refused, and each agent once", async ({ office, page }) => {
  const run = RUNS.find((one) => one.name === "claude-code-nested");
  const system = await office.newSystem(run);
  for (const route of ["traces", "hooks", "logs", "import"]) await replay(run, route, system);
  const { session } = (await office.records(system)).find((record) => record.kind === "prompt").facts;
  await acceptInvitation(page, office.company.whosent.run("user", "add", "ines", "--role", "auditor"));
  await open(page, `${system.url}/systems/${system.name}/session?session=${session}`);

  await expect(page.getByText("3 agents")).toBeVisible();
  const steps = page.getByLabel("Timeline").locator("li");
  const write = steps.filter({ has: page.locator("code", { hasText: "Write" }) });
  await expect(write.locator(".badge")).toHaveText(["Denied"]);
  await expect(steps.filter({ hasText: /^Prompt/ })).toHaveCount(1);
  await expect(steps.filter({ hasText: /^(Tool call|Spawn agent)/ })).toHaveCount(7);

  // The first report of the innermost call came from the traces. The browser folds the others into it.
  await steps
    .filter({ hasText: /^Tool call.*echo nine/ })
    .getByRole("link", { name: "Tool call" })
    .click();
  await live(page);
  await expect(verification(page)).toContainText("Merkle proof");
  await expect(chain(page)).toHaveText([/ada/, "claude-code", /general-purpose/, /general-purpose/, "Bash"]);
  for (const route of ["by a hook", "from a transcript", "from logs", "from traces"]) {
    await expect(page.getByLabel("Reports")).toContainText(route);
  }
});
