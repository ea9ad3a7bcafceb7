// The operator holds the key, and is caught all the same.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, sample, test } from "../support/fixtures.js";
import { Installation } from "../support/installation.js";
import { expectSoundLooks } from "../support/looks.js";
import { acceptInvitation, download, open, signIn, verification } from "../support/steps.js";

const alarm = (page) => page.getByLabel("History alarm");
const remembered = (page) => page.getByLabel("This browser");
const calls = (...tools) => tools.map((tool) => ({ kind: "tool_call", tool }));

test("each case of the tamper lab is caught by its own check", async ({ page, demo }) => {
  await signIn(page, demo, "auditor");
  await page.getByRole("link", { name: "Tamper lab" }).click();
  await expect(verification(page)).toContainText("Verified against your key");
  await expect(verification(page)).toContainText("Witnesses: passed");
  for (const [name, ...found] of [
    ["Edit a record", "Parts: failed", "Signatures: passed"],
    ["Delete a record", "Format: failed"],
    ["Swap a middle agent", "Tokens: failed", "Signatures: passed"],
    ["Cut off the tail", "Witnesses: failed", "truncated", "Signatures: passed"],
    [
      "Rewrite and sign again",
      "Signatures: passed",
      "Merkle root: passed",
      "Tokens: passed",
      "History: failed",
      "Witnesses: failed",
      "answered 422",
    ],
  ]) {
    await page.getByRole("button", { name }).click();
    await expect(verification(page).getByRole("heading", { level: 2 })).toHaveText(name);
    for (const text of ["Verification failed", ...found]) await expect(verification(page)).toContainText(text);
  }
  expect(demo.run("check")).toContain("support: sound");
});

test("a returning browser raises the alarm at a rewritten log, and not at a rotated key", async ({ page, fresh }) => {
  const key = fresh.run("source", "add", "till", "--system", "shop");
  await acceptInvitation(page, fresh.run("user", "add", "ines", "--role", "auditor"));
  await expect(page.getByRole("link", { name: "Tamper lab" })).toHaveCount(0);
  const visit = () => open(page, `${fresh.address}/systems/shop/integrity`);
  await visit();
  await expect(page.getByRole("main")).toContainText("No anchor is set up");
  await expect(remembered(page)).toContainText("A checkpoint of 1 record");
  fresh.run("key", "rotate");
  const rewind = fresh.backUp();
  await fresh.send(key, calls("pay", "steal"));
  await visit();
  await expect(remembered(page)).toContainText("A checkpoint of 4 records");
  await expect(alarm(page)).toHaveCount(0);
  const saved = readFileSync(await download(page, "Save this checkpoint"), "utf8");
  expect(saved.trim()).toBe(fresh.run("key", "checkpoint", "--system", "shop"));

  rewind();
  await fresh.send(key, calls("pay", "read", "read"));
  await open(page, fresh.address);
  await expect(alarm(page)).toContainText("The first 4 records are not those");
  await fresh.send(key, calls("read"));
  await open(page, `${fresh.address}/account`);
  expect(readFileSync(await download(page, "The checkpoint that this browser kept"), "utf8")).toBe(saved);
  expect(readFileSync(await download(page, "The checkpoint shown now"), "utf8").split("\n")[1]).toBe("5");

  await visit();
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Forget what this browser saw" }).click();
  await expect(remembered(page)).toContainText("A checkpoint of 6 records");
  await expect(alarm(page)).toHaveCount(0);
  rewind();
  await visit();
  await expect(alarm(page)).toContainText("The log now has only 2 records");
});

test("a log that vanishes raises the alarm, and one whose role has ended does not", async ({ page, fresh }) => {
  await acceptInvitation(page, fresh.run("user", "add", "ines", "--role", "auditor"));
  const rewind = fresh.backUp();
  fresh.run("system", "add", "depot");
  for (const system of ["shop", "depot"]) {
    await open(page, `${fresh.address}/systems/${system}/integrity`);
    await expect(remembered(page)).toContainText("A checkpoint of 1 record");
  }
  const saved = readFileSync(await download(page, "Save this checkpoint"), "utf8");

  rewind();
  await open(page, `${fresh.address}/account`);
  await expect(alarm(page)).toContainText("The log of depot has vanished");
  await expectSoundLooks(page, "a vanished log");
  expect(readFileSync(await download(page, "The checkpoint that this browser kept"), "utf8")).toBe(saved);
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Forget what this browser saw" }).click();
  await expect(alarm(page)).toHaveCount(0);

  fresh.run("user", "remove", "ines", "--role", "auditor");
  await open(page, `${fresh.address}/account`);
  await expect(page.getByLabel("A log that you no longer read")).toContainText("no longer have a role in shop");
  await expectSoundLooks(page, "a log whose role has ended");
  await expect(alarm(page)).toHaveCount(0);
});

test("a server that withholds the proof, or shows pages of another history, raises it too", async ({
  page,
  fresh,
  context,
}) => {
  const key = fresh.run("source", "add", "till", "--system", "shop");
  await acceptInvitation(page, fresh.run("user", "add", "ines", "--role", "auditor"));
  const rewind = fresh.backUp();
  await fresh.send(key, calls("steal"));
  const proof = await (await page.request.get(`${fresh.address}/v1/systems/shop/consistency`)).text();
  await open(page, `${fresh.address}/systems/shop/integrity`);
  await expect(remembered(page)).toContainText("A checkpoint of 2 records");

  const never = () => {};
  for (const answer of [
    (route) => route.fulfill({ status: 404 }),
    (route) => route.fulfill({ body: "<html>" }),
    never,
  ]) {
    await context.route("**/consistency*", answer);
    await open(page, `${fresh.address}/systems/shop`);
    await expect(alarm(page)).toContainText("has not proven the history");
  }

  rewind();
  await fresh.send(key, calls("read"));
  await context.route("**/consistency*", (route) => route.fulfill({ body: proof }));
  await open(page, `${fresh.address}/systems/shop/records/1`);
  await expect(alarm(page)).toContainText("is not the one that this browser saw");
});

test("an admin adds a witness, and the integrity page follows it until it refuses", async ({ page, fresh }) => {
  const key = fresh.run("source", "add", "till", "--system", "shop");
  await acceptInvitation(page, fresh.run("user", "add", "ines", "--role", "admin"));
  fresh.run("user", "add", "ines", "--role", "auditor");
  await open(page, `${fresh.address}/admin/anchors`);
  const witness = new Installation();
  try {
    const witnessKey = await witness.witness((await page.locator("pre").innerText()).split("\n"));
    await page.getByLabel("Witness's name").fill("audit");
    await page.getByLabel("Witness's URL").fill(witness.address);
    await page.getByLabel("Witness's key").fill(witnessKey);
    await page.getByRole("button", { name: "Add the witness" }).click();
    await expect(page.getByRole("row", { name: "audit" })).toBeVisible();
    const rewind = fresh.backUp();
    await fresh.send(key, calls("steal"));
    await expect(() =>
      expect(fresh.run("anchor", "run") + fresh.run("anchor", "list")).toContain("shop\taudit\t2 of 2"),
    ).toPass();

    await open(page, `${fresh.address}/systems/shop/integrity`);
    await expect(page.getByLabel("Witnessed")).toContainText("2 of 2");
    await expect(page.getByLabel("Timestamped")).toContainText("None");
    await expect(verification(page)).toContainText("Witnessed under your policy: not checked");
    await page.getByText("Give a witness policy").click();
    await page.getByLabel("The witnesses that you trust").fill(`witness audit ${witnessKey}\nquorum audit`);
    await page.getByRole("button", { name: "Use this policy" }).click();
    await expect(verification(page)).toContainText("Witnessed under your policy: passed");

    rewind();
    await fresh.send(key, calls("read", "read"));
    await expect(() => expect(() => fresh.run("anchor", "run")).toThrow("refuses this history")).toPass();
    await open(page, `${fresh.address}/systems/shop`);
    await expect(page.getByRole("alert").filter({ hasText: "has seen another history" })).toBeVisible();
    await expect(alarm(page)).toBeVisible();
  } finally {
    await witness.remove();
  }
});

test.describe("the offline page, with the network off", () => {
  test.use({ offline: true });

  async function openOffline(page, installation) {
    const file = join(installation.folder, "verifier.html");
    installation.run("verifier", "-o", file);
    const requests = [];
    page.on("request", (request) => /^(file|data|blob):/.test(request.url()) || requests.push(request.url()));
    await page.goto(pathToFileURL(file).href);
    return requests;
  }

  test("verifies a bundle under a key, a policy and a trust set", async ({ page, demo }) => {
    const requests = await openOffline(page, demo);
    const [inDemo, verify] = [(name) => join(demo.folder, name), page.getByRole("button", { name: "Verify" })];
    expect(await (await fetch(`${demo.address}/verifier.html`)).text()).toBe(
      readFileSync(inDemo("verifier.html"), "utf8"),
    );
    demo.run("export", "--system", "support", "--format", "bundle", "-o", inDemo("support.jsonl"));
    await page.getByLabel("or a bundle").setInputFiles(inDemo("support.jsonl"));
    await verify.click();
    await expect(verification(page)).toContainText("no key was pinned");

    await page.getByLabel("The log's verifier key").fill(demo.run("key", "show", "--system", "support"));
    await page.getByLabel("Witness policy").setInputFiles(inDemo("witness.policy"));
    await page.getByLabel("Greatest age").fill("24");
    await page
      .getByLabel("Trust set, together")
      .setInputFiles(["issuers.json", "nowhere.jwks.json", "elsewhere.jwks.json"].map(inDemo));
    await verify.click();
    await expect(verification(page)).toContainText("Passed under your key");
    await expect(verification(page)).toContainText(
      /that you pinned\d{3}other.*word1 asserted.*by audit\.nowhere\.example/,
    );

    writeFileSync(
      inDemo("edited.jsonl"),
      readFileSync(inDemo("support.jsonl"), "utf8").replaceAll("export_record", "read_record"),
    );
    await page.getByLabel("or a bundle").setInputFiles(inDemo("edited.jsonl"));
    await expect(verification(page)).not.toContainText("Passed");
    await verify.click();
    await expect(verification(page)).toContainText(/Verification failed.*commitment: record/);
    expect(requests).toEqual([]);
  });

  test("checks a Rekor receipt", async ({ page, fresh }) => {
    await openOffline(page, fresh);
    const vector = JSON.parse(
      readFileSync(join(import.meta.dirname, "../../docs/specification/anchor-vectors.json"), "utf8"),
    );
    const file = (content) => ({ name: "file", mimeType: "text/plain", buffer: Buffer.from(content) });
    const [origin, size, root] = vector.checkpoint.split("\n");
    await page.getByLabel("Trusted root").setInputFiles(file(JSON.stringify(vector.trusted_root)));
    for (const [shift, expected] of [
      [0, `timestampedthe first ${size} records, at ${vector.time}`],
      [1, "Rekor did not sign its time"],
    ]) {
      const rekor = { ...vector.receipt, integratedTime: vector.receipt.integratedTime - shift };
      const head = {
        bundle: "whosent/v1",
        key: vector.log_key,
        checkpoint: vector.checkpoint,
        anchors: [{ checkpoint: vector.checkpoint, rekor }],
        run: null,
      };
      const skip = { skip: Number(size), hash: Buffer.from(root, "base64").toString("hex") };
      await page.getByLabel("or a bundle").setInputFiles(file(`${JSON.stringify(head)}\n${JSON.stringify(skip)}\n`));
      await page.getByRole("button", { name: "Verify" }).click();
      for (const text of [origin, expected]) await expect(verification(page)).toContainText(text);
    }
  });

  test("walks a token chain, and refuses a forged one", async ({ page, fresh }) => {
    await openOffline(page, fresh);
    const issuers = [
      "trust.json",
      "issuer-a.jwks.json",
      "issuer-b.jwks.json",
      "issuer-c.jwks.json",
      "crumb-idp.jwks.json",
    ];
    await page
      .getByLabel("Its issuers' trust set")
      .setInputFiles(issuers.map((name) => sample(`crumb/issuers/${name}`)));
    for (const [name, expected] of [
      ["valid-2-issuers", /Passed.*@brindlemoor.*care-planner → records-researcher/],
      ["forgery-2-StapleMismatch", "Refused: StapleMismatch"],
    ]) {
      const token = readFileSync(sample(`crumb/tokens/${name}.jwt`), "utf8");
      const claims = JSON.parse(Buffer.from(token.split(".")[1], "base64url"));
      await page.getByLabel("Token", { exact: true }).fill(token);
      await page.getByLabel("Audience").fill(claims.aud);
      await page.getByLabel("When it was used").fill(new Date(claims.iat * 1000).toISOString());
      await page.getByRole("button", { name: "Check the token" }).click();
      await expect(page.getByLabel("Token chain")).toContainText(expected);
    }
  });
});
