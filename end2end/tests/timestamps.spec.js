// Timestamps of `openssl ts`, from the admin's form to the verifier in the app and the offline page.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { expect, test } from "../support/fixtures.js";
import { acceptInvitation, open, pinKey, verification } from "../support/steps.js";

const SCRIPT = join(import.meta.dirname, "../../crates/testkit/authority.sh");
const SIGNER = "CN=Timestamps,O=Invented Trust Services";

/** Returns the file of its root. */
function setUp(cwd, key) {
  mkdirSync(cwd);
  execFileSync(SCRIPT, ["set-up", key], { cwd });
  return join(cwd, "root.pem");
}

test("an admin adds an authority, and its timestamps count under the reader's roots", async ({ page, fresh }) => {
  const inFolder = (name) => join(fresh.folder, name);
  const [root, otherRoot] = [setUp(inFolder("tsa"), "P-384"), setUp(inFolder("other"), "rsa")];
  // Node gives a program a socket as its input, which OpenSSL cannot open by name.
  const reply = (input) => execFileSync("sh", ["-c", 'cat | "$0" reply', SCRIPT], { cwd: inFolder("tsa"), input });
  const authority = createServer(async (request, response) => response.end(reply(await buffer(request))));
  await once(authority.listen(0, "127.0.0.1").unref(), "listening");

  const link = fresh.run("user", "add", "ada", "--role", "admin");
  fresh.run("user", "add", "ada", "--role", "auditor");
  await acceptInvitation(page, link);
  await open(page, `${fresh.address}/admin/anchors`);
  await page.getByLabel("Authority's name").fill("stamps");
  await page.getByLabel("Authority's URL").fill(`http://127.0.0.1:${authority.address().port}`);
  await page.getByRole("button", { name: "Add the authority" }).click();
  await expect(page.getByRole("alert")).toContainText("holds no certificate in PEM");
  await page.getByLabel("Its root certificate").fill(readFileSync(root, "utf8"));
  await page.getByLabel("Authority's name").press("Enter");
  await expect.poll(() => fresh.run("anchor", "list")).toMatch(/shop\tstamps\t1 of 1/);

  const key = fresh.run("key", "show", "--system", "shop");
  fresh.run("export", "--system", "shop", "--format", "pack", "-o", inFolder("shop.zip"));
  await open(page, `${fresh.address}/systems/shop/verify`);
  await pinKey(page, key);
  await page.getByLabel("Drop a bundle").setInputFiles(inFolder("shop.zip"));
  await expect(verification(page)).toContainText("of an authority whose root you did not give");
  await page.getByText("Give the roots of timestamp authorities").click();
  await page.getByLabel("The certificates of the timestamp authorities").fill(readFileSync(root, "utf8"));
  await page.getByRole("button", { name: "Use these roots" }).click();
  await expect(verification(page)).toContainText(SIGNER);
  await open(page, `${fresh.address}/systems/shop/integrity`);
  await expect(verification(page)).toContainText("or under your roots: passed");

  fresh.run("verifier", "-o", inFolder("verifier.html"));
  await page.context().setOffline(true);
  await page.goto(pathToFileURL(inFolder("verifier.html")).href);
  await page.getByLabel("or a bundle").setInputFiles(inFolder("shop.zip"));
  await page.getByLabel("The log's verifier key").fill(key);
  for (const [roots, verdict] of [
    [[otherRoot], "the bundle has none under the roots that you gave"],
    [[otherRoot, root], SIGNER],
  ]) {
    await page.getByLabel("Root certificates").setInputFiles(roots);
    await page.getByRole("button", { name: "Verify" }).press("Enter");
    await expect(verification(page)).toContainText(verdict);
  }
  await expect(verification(page)).toContainText("Passed under your key");
});
