// People who leave their provider or sign out there. Glewlwyd is a real provider; the company's is a stand-in.
import { execFile } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { promisify } from "node:util";
import { call } from "../support/company.js";
import { test as base, expect } from "../support/fixtures.js";
import { Glewlwyd } from "../support/glewlwyd.js";
import { BINARY } from "../support/installation.js";
import { connectWithConsent } from "../support/mcp-client.js";
import { live, open } from "../support/steps.js";

const test = base.extend({
  /** Takes the place of the company's stand-in. */
  glewlwyd: async ({ company }, use) => {
    base.skip(!Glewlwyd.isInstalled && process.env.CI !== "true", "Glewlwyd is not installed");
    const glewlwyd = await Glewlwyd.start(company.whosent.address);
    company.whosent.run(
      ...["issuer", "add", "corp", "--url", glewlwyd.issuer],
      ...["--client-id", "whosent", "--client-secret-file", company.file("secret", glewlwyd.secret)],
      ...["--human", "email=*@corp.example && groups=staff", "--role", "member@shop:groups=shop"],
    );
    await use(glewlwyd);
    await glewlwyd.stop();
  },
});

const adminLog = (company) => company.whosent.run("export", "--system", "_admin", "--format", "csv", "-o", "-");

/** It must not block, since the stand-in answers from this process. */
async function recheck(company) {
  const env = { WHOSENT_DATA: company.whosent.folder };
  const { stdout, stderr } = await promisify(execFile)(BINARY, ["issuer", "recheck", "corp"], { env }).catch((e) => e);
  return stdout + stderr;
}

/** Leaves the recheck to the server, as when its hour has passed. */
const letAnHourPass = (company) => company.whosent.sql("UPDATE confirmations SET due = 0 WHERE due IS NOT NULL");

/** Connects a machine as the page's person, and returns a function that gives the status of a write with its key. */
async function connectMachine(company, page) {
  const key = `whosent_ingest_${randomBytes(32).toString("base64url")}`;
  const form = { system: "shop", key: createHash("sha256").update(key).digest("hex") };
  await expect(await page.request.post(company.at("/api/connect-machine"), { form })).toBeOK();
  const request = { method: "POST", headers: { authorization: `Bearer ${key}` }, body: '{"kind":"reply"}' };
  return async () => (await fetch(company.at("/v1/events"), request)).status;
}

const hasSession = async (company, page) => (await page.request.post(company.at("/api/my-agents"))).ok();

async function signInAt(glewlwyd, company, page, name) {
  await glewlwyd.logIn(page, name);
  await open(page, company.at("/sign-in"));
  await page.getByRole("link", { name: "Continue with corp" }).click();
  await live(page);
}

test("at Glewlwyd, a role follows the group, and a deleted user loses everything", async ({
  company,
  glewlwyd,
  page,
}) => {
  await glewlwyd.addUser("lea", { groups: ["staff", "shop"] });
  await signInAt(glewlwyd, company, page, "lea");
  await expect(page.getByRole("button", { name: "Sign out" })).toBeVisible();
  const write = await connectMachine(company, page);
  const planner = await connectWithConsent(company.crm, "Planner", async (url) => {
    await open(page, url);
    await page.getByLabel("read_record", { exact: true }).check();
    await page.getByRole("button", { name: "Authorise" }).click();
    await page.getByText("You can close this page").waitFor();
  });
  company.closeLater(planner.close);
  expect(await recheck(company)).toContain("0 left, 0 without a refresh token");
  expect(await write()).toBe(200);

  await glewlwyd.changeUser("lea", { groups: ["staff", "elsewhere"] });
  letAnHourPass(company);
  await expect.poll(write).toBe(401);
  await glewlwyd.changeUser("lea", { groups: ["staff", "shop"] });
  letAnHourPass(company);
  await expect.poll(write).toBe(200);
  await call(planner.client, "read_record", { id: "1" });

  await glewlwyd.deleteUser("lea");
  letAnHourPass(company);
  await expect.poll(async () => (await company.records("directive")).at(-1).facts.change).toBe("revoked");
  await expect(call(planner.client, "read_record", { id: "1" })).rejects.toThrow();
  expect([await write(), await hasSession(company, page)]).toEqual([401, false]);
  expect(adminLog(company)).toContain("of lea@corp.example (corp), because corp no longer accepts their refresh token");
});

test("at Glewlwyd, the whole rule for a human holds at sign-in and after it", async ({ company, glewlwyd, page }) => {
  for (const [name, properties, reason] of [
    ["mallory", { groups: ["staff", "shop"], verified: "no" }, "the e-mail address is not verified"],
    ["guest", {}, "the provider sent no claim groups"],
  ]) {
    await glewlwyd.addUser(name, properties);
    await signInAt(glewlwyd, company, page, name);
    await expect(page.getByRole("alert")).toContainText(reason);
    await page.context().clearCookies();
  }
  await glewlwyd.addUser("lea", { groups: ["staff", "shop"] });
  await signInAt(glewlwyd, company, page, "lea");
  await expect.poll(() => hasSession(company, page)).toBe(true);
  await glewlwyd.changeUser("lea", { groups: ["alumni", "shop"] });
  letAnHourPass(company);
  await expect.poll(() => hasSession(company, page)).toBe(false);
  expect(adminLog(company)).toContain("the claim groups does not match staff");
});

test("Glewlwyd's back-channel logout ends that person's session alone", async ({
  company,
  glewlwyd,
  page,
  browser,
}) => {
  const other = await browser.newPage();
  for (const [name, own] of [
    ["lea", page],
    ["omar", other],
  ]) {
    await glewlwyd.addUser(name, { groups: ["staff", "shop"] });
    await signInAt(glewlwyd, company, own, name);
    await expect.poll(() => hasSession(company, own)).toBe(true);
  }
  await glewlwyd.logOut(page);
  await expect.poll(() => hasSession(company, page)).toBe(false);
  expect(await hasSession(company, other)).toBe(true);
  expect(adminLog(company)).toContain(
    "ended 1 of the sessions of lea@corp.example (corp), because corp signed them out",
  );
  const forged = await fetch(company.at("/auth/corp/logout"), { method: "POST", body: "logout_token=a.b.c" });
  expect([forged.status, (await forged.json()).error]).toEqual([400, "invalid_request"]);
  await other.close();
});

test("a provider's own trouble is no sign of leaving, and its invalid_grant is", async ({ company, page }) => {
  const { provider } = company;
  provider.claimsInIdToken = false;
  await company.signIn(page, "audrey");
  await expect(page.getByRole("rowheader", { name: "Shop assistant" })).toBeVisible();
  for (const [path, status, error] of [
    ["/token", 503, "temporarily_unavailable"],
    ["/token", 401, "invalid_client"],
    ["/me", 500, "server_error"],
  ]) {
    provider.failures = new Map([[path, [status, { error }]]]);
    expect(await recheck(company)).not.toContain("1 left");
    expect(company.whosent.run("user", "list")).toContain("auditor of shop");
  }
  provider.failures.clear();
  // The last failure came after the refresh token was replaced.
  expect(await recheck(company)).not.toContain("1 left");
  expect(await hasSession(company, page)).toBe(true);

  provider.accounts.delete("audrey");
  await recheck(company);
  await expect.poll(() => hasSession(company, page)).toBe(false);
  expect(company.whosent.run("user", "list")).not.toContain("auditor");
});

test("a logout has its person checked at once, and a directive outlasts it while they stay", async ({
  company,
  page,
}) => {
  const { provider } = company;
  const planner = await company.planner(page);
  const logOut = async (jti) => {
    const events = { "http://schemas.openid.net/event/backchannel-logout": {} };
    const token = await provider.mint({ aud: "whosent", sub: "alice", jti, events }, { typ: "logout+jwt" });
    const body = new URLSearchParams({ logout_token: token });
    expect((await fetch(company.at("/auth/corp/logout"), { method: "POST", body })).status).toBe(200);
  };
  provider.accounts.get("alice").groups.push("audit");
  await logOut("first");
  expect(await hasSession(company, page)).toBe(false);
  await expect.poll(() => company.whosent.run("user", "list")).toContain("auditor of shop");
  await call(planner.client, "read_record", { id: "1" });

  provider.accounts.delete("alice");
  await logOut("second");
  await expect.poll(async () => (await company.records("directive")).at(-1).facts.change).toBe("revoked");
});

test("a provider that refuses offline access still signs people in", async ({ company, page }) => {
  company.provider.refusesOffline = true;
  await company.signIn(page, "audrey");
  await expect(page.getByRole("rowheader", { name: "Shop assistant" })).toBeVisible();
  expect(await recheck(company)).toContain("1 without a refresh token");
});
