// The browser takes nothing on the server's word.
import { readFileSync } from "node:fs";
import { expect, test } from "../support/fixtures.js";
import { acceptInvitation, chain, download, open, pinKey, rows, signIn, verification } from "../support/steps.js";

const CALLS = "/systems/lending/records?kind=tool_call&tool=extract_fields&outcome=success";

const flipDigit = (digit) => (digit === "0" ? "1" : "0");

/** Each changes a record's proof, and names the step that must then fail. */
const ALTERATIONS = {
  "another tool": ["Parts", (proof) => proof.replaceAll("extract_fields", "read_the_manual")],
  "another person": ["Parts", (proof) => proof.replaceAll("@nowhere.example", "@elsewhere.example")],
  "another time": [
    "Signature",
    (proof) => proof.replace(/(occurred\\":\\"[^.]+\.)(\d)/g, (_, start, digit) => start + flipDigit(digit)),
  ],
  "another place in the tree": [
    "Merkle proof",
    (proof) => proof.replace(/("hash":")(.)/, (_, start, digit) => start + flipDigit(digit)),
  ],
  "a line left out": ["Format", (proof) => proof.replace(/.*\n$/, "")],
};

for (const [name, [step, alter]] of Object.entries(ALTERATIONS)) {
  test(`a reply altered in flight is rejected: ${name}`, async ({ page, demo }) => {
    await signIn(page, demo, "auditor", CALLS);
    await page.route("**/api/record", async (route) => {
      const answer = await (await route.fetch()).json();
      await route.fulfill({ json: { ...answer, proof: alter(answer.proof) } });
    });
    await rows(page).nth(3).getByRole("link").click();
    await expect(verification(page).getByRole("alert")).toContainText("Verification failed");
    await expect(verification(page)).toContainText(`${step}: failed`);
    await expect(page.getByRole("main")).not.toContainText(/read_the_manual|elsewhere\.example/);

    await page.reload();
    await expect(verification(page)).toContainText("Verified against the server's key");
    await expect(chain(page).last()).toHaveText("extract_fields");
  });
}

test("a sound proof of another record, or of another system's, is rejected", async ({ page, demo }) => {
  await signIn(page, demo, "auditor", CALLS);
  for (const swap of [
    (form) => form.replace(/index=\d+/, "index=1"),
    (form) => form.replace("lending", "engineering"),
  ]) {
    await open(page, demo.address + CALLS);
    await page.route("**/api/record", (route) => route.continue({ postData: swap(route.request().postData()) }), {
      times: 1,
    });
    await rows(page).last().getByRole("link").click();
    await expect(verification(page).getByRole("alert")).toContainText("Verification failed");
  }
});

test("a log under another key than the auditor's is rejected", async ({ page, demo, fresh }) => {
  await signIn(page, demo, "auditor", "/systems/lending/records/5");
  await pinKey(page, fresh.run("key", "show", "--system", "shop"));
  await expect(verification(page).getByRole("alert")).toContainText("Verification failed");
  await page.reload();
  await expect(verification(page).getByRole("alert")).toContainText("Verification failed");
});

test("a whole log passes, and a sound part of it does not pass for the whole", async ({ page, demo, context }) => {
  await signIn(page, demo, "auditor", "/systems/lending/verify");
  await pinKey(page, demo.run("key", "show", "--system", "lending"));
  await page.getByRole("button", { name: "Verify the whole log" }).click();
  await expect(verification(page)).toContainText("Verified against your key");

  const lastWeek = new Date(Date.now() - 7 * 86_400_000).toISOString();
  for (const less of [
    ["--from", lastWeek],
    ["--to", lastWeek, "--all-headers"],
  ]) {
    const body = demo.run("export", "--system", "lending", "--format", "bundle", ...less, "-o", "-");
    await open(page, page.url());
    await context.route("**/export?*", (route) => route.fulfill({ body }), { times: 1 });
    await page.getByRole("button", { name: "Verify the whole log" }).click();
    await expect(verification(page)).toContainText("Completeness: failed");
  }
});

test("text altered in the server's HTML never stands beside a pass", async ({ page, demo }) => {
  await signIn(page, demo, "auditor", CALLS);
  const url = demo.address + (await rows(page).first().getByRole("link").getAttribute("href"));
  let altered = 0;
  await page.route(url, async (route) => {
    const response = await route.fetch();
    const alter = (main) => main.replace(/extract_fields|Tool call/g, () => `forgery ${++altered}`);
    await route.fulfill({ response, body: (await response.text()).replace(/<main.*<aside/s, alter) });
  });
  await page.goto(url);
  await expect(verification(page)).toContainText("Verified against the server's key");
  expect(altered).toBeGreaterThan(3);
  await expect(page.getByRole("main")).not.toContainText("forgery");
  await expect(chain(page).last()).toHaveText("extract_fields");
});

test("one changed stored byte fails its record, the log and the bundle at that record", async ({ page, fresh }) => {
  const calls = ["one", "two", "three"].map((text) => ({ kind: "tool_call", tool: "pay", text }));
  const [, altered, sound] = await fresh.send(fresh.run("source", "add", "till", "--system", "shop"), calls);
  fresh.alterSummary(altered);
  await acceptInvitation(page, fresh.run("user", "add", "ines", "--role", "auditor"));
  const failure = new RegExp(`Parts: failed\\s*Record ${altered}: [^.]*summary`);

  await open(page, `${fresh.address}/systems/shop/records/${sound}`);
  await expect(verification(page)).toContainText("Verified against the server's key");
  await open(page, `${fresh.address}/systems/shop/records/${altered}`);
  await expect(verification(page)).toContainText(failure);

  await page.getByRole("link", { name: "Verify", exact: true }).click();
  await page.getByRole("button", { name: "Verify the whole log" }).click();
  await expect(verification(page)).toContainText(failure);

  await page.getByRole("link", { name: "Records", exact: true }).click();
  await expect(rows(page).filter({ hasText: "Damaged" }).locator(".index")).toHaveText(`#${altered}`);
  const bundle = await download(page, "Bundle");
  await open(page, `${fresh.address}/verify`);
  await page.getByLabel("Drop a bundle").setInputFiles(bundle);
  await expect(verification(page)).toContainText(failure);
});

test("a stranger verifies a dropped file, and nothing is uploaded", async ({ page, fresh, context }, { outputDir }) => {
  const file = `${outputDir}.jsonl`;
  // More than one batch of signatures, so that the first goes to a worker.
  await fresh.send(fresh.run("source", "add", "app", "--system", "shop"), Array(2100).fill({ kind: "reply" }));
  fresh.run("export", "--system", "shop", "--format", "bundle", "-o", file);
  await open(page, `${fresh.address}/verify`);
  const requests = [];
  context.on("request", (request) => requests.push(`${request.method()} ${request.url().slice(fresh.address.length)}`));
  const drop = async (text) => {
    const dataTransfer = await page.evaluateHandle((text) => {
      const dragged = new DataTransfer();
      dragged.items.add(new File([text], "handed-over.jsonl"));
      return dragged;
    }, text);
    await page.locator(".drop").dispatchEvent("drop", { dataTransfer });
  };

  const bundle = readFileSync(file, "utf8");
  await drop(bundle);
  await expect(verification(page)).toContainText("Verified against the key in the file");
  const lines = bundle.split("\n");
  const signature = (line) => JSON.parse(lines[line]).signature;
  await drop(bundle.replace(signature(701), signature(702)));
  await expect(verification(page)).toContainText("Signatures: failed");
  await drop(lines.toSpliced(700, 1).join("\n"));
  await expect(verification(page)).toContainText("Verification failed");
  await expect(verification(page)).not.toContainText("Signatures: failed");
  await drop("Dear auditor,");
  await expect(verification(page)).toContainText("Format: failed");

  expect(requests.some((request) => request.endsWith("signature-worker.js"))).toBe(true);
  expect(requests.filter((request) => !/^GET \/assets\/\w+\/[\w.-]+$/.test(request))).toEqual([]);
});
