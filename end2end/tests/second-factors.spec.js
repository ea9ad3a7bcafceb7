// Passkeys with Chromium's virtual authenticator, and `oathtool` as an authenticator app.
import { execFileSync } from "node:child_process";
import { expect, test } from "../support/fixtures.js";
import { expectSoundLooks } from "../support/looks.js";
import { PASSWORD, heading, live, open } from "../support/steps.js";

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/** Chromium takes every name under `localhost` to this machine, and Whosent takes it for a public one. */
async function servePublicly(fresh) {
  const url = fresh.address.replace("127.0.0.1", "whosent.localhost");
  await fresh.restart("--public-url", url);
  return url;
}

async function plugIn(page) {
  const browser = await page.context().newCDPSession(page);
  await browser.send("WebAuthn.enable");
  const options = { protocol: "ctap2", transport: "usb", hasUserVerification: true, isUserVerified: true };
  const { authenticatorId } = await browser.send("WebAuthn.addVirtualAuthenticator", { options });
  return (isUserVerified) => browser.send("WebAuthn.setUserVerified", { authenticatorId, isUserVerified });
}

async function choosePassword(page, fresh, name, role) {
  await open(page, fresh.run("user", "add", name, "--role", role));
  await page.getByLabel("Password").fill(PASSWORD);
  await press(page, "Set the password and sign in");
  await expect(heading(page)).not.toHaveText("Choose a password");
  await live(page);
}

async function givePassword(page, url, name) {
  await page.context().clearCookies();
  await open(page, url);
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(PASSWORD);
  await press(page, "Sign in");
  await expect(heading(page)).toHaveText("Confirm that it is you");
  await live(page);
}

async function recoveryCodes(page) {
  return (await page.getByRole("status").locator("pre").innerText()).split("\n");
}

test("an admin enrols a passkey, signs in with it, and with a recovery code", async ({ page, fresh }) => {
  const url = await servePublicly(fresh);
  const setVerified = await plugIn(page);
  await choosePassword(page, fresh, "ada", "admin");
  await expect(heading(page)).toHaveText("Add a second factor");
  await expectSoundLooks(page, "enrolment");
  expect(await page.evaluate(async () => (await fetch("/v1/systems")).status)).toBe(401);
  await page.getByLabel("A name for it").fill("Blue key");
  await press(page, "Add a passkey");
  const codes = await recoveryCodes(page);
  await expect(page.getByRole("listitem").filter({ hasText: "Blue key" })).toBeVisible();
  await expectSoundLooks(page, "the second factors");
  await page.getByRole("link", { name: "Continue" }).click();
  await expect(heading(page)).toHaveText("Systems");

  await givePassword(page, `${url}/admin/anchors`, "ada");
  await expectSoundLooks(page, "the second step");
  await setVerified(false);
  await press(page, "Use your passkey");
  await expect(page.getByRole("alert")).toContainText("The browser gave no passkey");
  await setVerified(true);
  const sent = page.waitForRequest("**/api/use-passkey");
  await page.getByRole("button", { name: "Use your passkey" }).press("Enter");
  await expect(page).toHaveURL(`${url}/admin/anchors`);

  // Whoever saw that answer cannot use it again, with or without a challenge of their own.
  const body = (await sent).postData();
  await givePassword(page, url, "ada");
  const post = (name, body) =>
    page.evaluate(
      async ([name, body]) => (await fetch(`/api/${name}`, { method: "POST", body: new URLSearchParams(body) })).text(),
      [name, body],
    );
  expect(await post("use-passkey", body)).toContain("gave no passkey");
  await post("passkey-options", "");
  expect(await post("use-passkey", body)).toContain("the passkey is refused");

  await page.getByLabel("A recovery code").fill(codes[3]);
  await press(page, "Use this code");
  await expect(heading(page)).toHaveText("Systems");
  const log = fresh.run("export", "--system", "_admin", "--format", "csv", "-o", "-");
  expect(log).toMatch(/added a passkey, number \w+ as a second factor[^]*with a recovery code, and has 9 left/);
});

test("one person's passkey does not sign another in", async ({ page, fresh }) => {
  const url = await servePublicly(fresh);
  await plugIn(page);
  const allowed = {};
  for (const name of ["ada", "bo"]) {
    await page.context().clearCookies();
    await choosePassword(page, fresh, name, "compliance");
    await press(page, "Add a passkey");
    await recoveryCodes(page);
    await givePassword(page, url, name);
    const answer = await page.evaluate(async () => (await fetch("/api/passkey-options", { method: "POST" })).json());
    allowed[name] = JSON.parse(answer).allowCredentials;
  }
  await page.evaluate((allowCredentials) => {
    const parse = PublicKeyCredential.parseRequestOptionsFromJSON;
    PublicKeyCredential.parseRequestOptionsFromJSON = (options) => parse({ ...options, allowCredentials });
  }, allowed.ada);
  await press(page, "Use your passkey");
  await expect(page.getByRole("alert")).toContainText("The passkey is refused");
});

test("an auditor adds an app by choice, is then asked for its code, and removes it", async ({ page, fresh }) => {
  page.on("dialog", (dialog) => dialog.accept());
  await choosePassword(page, fresh, "audrey", "auditor");
  const manage = async () => {
    await open(page, `${fresh.address}/account`);
    await page.getByLabel("Confirm with your password").fill(PASSWORD);
    await press(page, "See or change them");
    await expect(heading(page)).toHaveText("Your second factors");
    await live(page);
  };
  await manage();
  await expect(page.getByRole("button", { name: "Add a passkey" })).toHaveCount(0);
  const secret = await page.locator(".factors code").innerText();
  const codeAt = (time) =>
    execFileSync("oathtool", ["--totp", "--base32", `--now=${time}`, secret])
      .toString()
      .trim();
  await page.getByLabel("The code that the app shows").fill(codeAt("now - 1 hour"));
  await press(page, "Add the app");
  await expect(page.getByRole("alert")).toContainText("The code is wrong");
  await page.getByLabel("The code that the app shows").fill(codeAt("now"));
  await page.getByLabel("The code that the app shows").press("Enter");
  expect(await recoveryCodes(page)).toHaveLength(10);

  await givePassword(page, fresh.address, "audrey");
  await page.getByLabel("The code from your authenticator app").fill(codeAt("now + 30 seconds"));
  await press(page, "Use this code");
  await expect(heading(page)).toHaveText("Systems");
  await open(page, `${fresh.address}/second-factor`);
  await expect(heading(page)).toHaveText("This step has ended");
  await manage();
  await press(page, "Remove");
  await expect(page.getByText("your password alone signs you in")).toBeVisible();
});

test("with providers only, staff go to the provider and one account keeps its password", async ({ page, company }) => {
  const { whosent } = company;
  await choosePassword(page, whosent, "root", "admin");
  await page.context().clearCookies();
  await choosePassword(page, whosent, "ines", "auditor");
  expect(() => whosent.run("sign-in", "--providers-only", "rooot")).toThrow("no local account named rooot");
  whosent.run("sign-in", "--providers-only", "Root");
  await open(page, whosent.address);
  await expect(page.getByText("Only the emergency account signs in with a password. That is")).toBeVisible();
  for (const [name, outcome] of [
    ["ines", page.getByRole("alert").filter({ hasText: "use your organisation's provider" })],
    ["root", page.getByRole("button", { name: "Sign out" })],
  ]) {
    await page.getByLabel("Name").fill(name);
    await page.getByLabel("Password").fill(PASSWORD);
    await page.getByLabel("Password").press("Enter");
    await expect(outcome).toBeVisible();
  }
  await page.context().clearCookies();
  await company.signIn(page, "audrey");
  await expect(page.getByRole("button", { name: "Sign out" })).toBeVisible();
});
