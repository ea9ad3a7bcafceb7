// With no option given, tools are closed, access ends and stays ended, and no key lies where it is not needed.
import { createHash, randomBytes } from "node:crypto";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as wait } from "node:timers/promises";
import { Company, call } from "../support/company.js";
import { test as base, expect } from "../support/fixtures.js";
import { Installation } from "../support/installation.js";
import { Provider } from "../support/provider.js";
import { Tools } from "../support/tools.js";

const REFRESH_GRACE_MS = 30_000;
const CLIENT_SECRET = "a made-up secret";

const test = base.extend({
  /** An empty data folder, and no server. */
  whosent: async ({}, use) => {
    const whosent = new Installation();
    await use(whosent);
    await whosent.remove();
  },

  /** A company whose upstream has no `--allow` rule. Alice may use it as a member. */
  company: async ({}, use) => {
    const company = new Company();
    const { whosent } = company;
    whosent.run("system", "add", "shop");
    await whosent.serve();
    company.tools = await Tools.start();
    company.provider = await Provider.start({
      clients: [{ id: "whosent", secret: CLIENT_SECRET, redirectUris: [company.at("/auth/corp/callback")] }],
    });
    company.provider.accounts.set("alice", { email: "alice@corp.example", groups: ["staff"] });
    whosent.run(
      ...["issuer", "add", "corp", "--url", company.provider.issuer, "--accept-tokens"],
      ...["--client-id", "whosent", "--client-secret-file", company.file("secret", CLIENT_SECRET)],
      ...["--human", "email=*@corp.example", "--role", "member@shop:groups=staff"],
    );
    company.crm = whosent.run(
      ...["upstream", "add", "crm", "--system", "shop", "--mcp", company.tools.url],
      ...["--tool", "read_record", "--tool", "export_record"],
    );
    await use(company);
    await company.stop();
  },
});

/** Returns the token endpoint's answer, which is either tokens or an error. */
async function refresh(company, planner, token) {
  const body = new URLSearchParams({ grant_type: "refresh_token", refresh_token: token, client_id: planner.clientId });
  return (await fetch(company.at("/oauth/token"), { method: "POST", body })).json();
}

/** Sends an event with an ingest key, and returns the answer's status. */
async function write(whosent, key) {
  const request = { method: "POST", headers: { authorization: `Bearer ${key}` }, body: '{"kind":"reply"}' };
  return (await fetch(`${whosent.address}/v1/events`, request)).status;
}

/** Takes a backup, makes a change, loses the database, and serves what `restore` and `recover` make of the backup. */
async function restoreFromBefore(whosent, change) {
  const backup = join(whosent.folder, "copy");
  whosent.run("backup", "-o", backup);
  change();
  const databaseFiles = readdirSync(whosent.folder).filter((name) => name.startsWith("whosent.db"));
  for (const name of databaseFiles) rmSync(join(whosent.folder, name));
  whosent.run("restore", backup);
  whosent.run("recover");
  await whosent.serve();
}

test("an agent that acts for nobody reaches no tool unless a rule names it", async ({ company }) => {
  const token = await company.newAgentsToken("stranger");
  const read = async () => call(await company.connect(token), "read_record", { id: "1" });
  await expect(read()).rejects.toThrow("no member");
  expect(company.tools.calls).toEqual([]);
});

test("a machine's key stops writing when its person's role from a provider has lapsed", async ({ company, page }) => {
  await company.signIn(page, "alice");
  const key = `whosent_ingest_${randomBytes(32).toString("base64url")}`;
  const form = { system: "shop", key: createHash("sha256").update(key).digest("hex") };
  await expect(await page.request.post(company.at("/api/connect-machine"), { form })).toBeOK();
  expect(await write(company.whosent, key)).toBe(200);

  company.whosent.sql("UPDATE roles SET held_until = 0");
  expect(await write(company.whosent, key)).toBe(401);
});

test("a refresh token that is used again after its grace ends the tokens that replaced it", async ({
  company,
  page,
}) => {
  const planner = await company.planner(page);
  const first = planner.tokens().refresh_token;
  const renewed = await refresh(company, planner, first);
  const client = await company.connect(renewed.access_token);
  expect(await call(client, "read_record", { id: "1" })).toBe("Record 1");

  await wait(REFRESH_GRACE_MS + 1000);
  expect((await refresh(company, planner, first)).error).toBe("invalid_grant");
  await expect(call(client, "read_record", { id: "2" })).rejects.toThrow("revoked");
  expect((await refresh(company, planner, renewed.refresh_token)).error).toBe("invalid_grant");
  expect((await company.records("directive")).at(-1).facts.change).toBe("revoked");
});

test("a provider's token is narrowed by scp, and by a scope that is a list", async ({ company, page }) => {
  const planner = await company.planner(page, async (page) => {
    await page.getByLabel("read_record", { exact: true }).check();
    await page.getByLabel("export_record", { exact: true }).check();
  });
  const claims = { sub: "alice", aud: company.crm, act: { sub: planner.clientId } };
  for (const narrowing of [
    { scp: "tool:read_record" },
    { scp: ["tool:read_record"] },
    { scope: ["tool:read_record"] },
  ]) {
    const client = await company.connect(await company.provider.mint({ ...claims, ...narrowing }));
    await call(client, "read_record", { id: "1" });
    // The verdict on record is what counts here, so the refusal is ignored.
    await call(client, "export_record", { id: "1" }).catch(() => {});
    expect((await company.calls()).slice(-2)).toEqual([
      "read_record authorised success",
      "export_record unauthorised denied",
    ]);
  }
});

test("an ingest key that was revoked after a backup stays revoked after its restore", async ({ whosent }) => {
  whosent.run("system", "add", "shop");
  const kept = whosent.run("source", "add", "kept", "--system", "shop");
  const revoked = whosent.run("source", "add", "leaked", "--system", "shop");
  await restoreFromBefore(whosent, () => whosent.run("source", "revoke", "leaked", "--system", "shop"));

  expect(await write(whosent, kept)).toBe(200);
  expect(await write(whosent, revoked)).toBe(401);
});

test("a role that was removed after a backup stays removed after its restore", async ({ whosent }) => {
  whosent.run("system", "add", "shop");
  for (const name of ["ines", "omar"]) whosent.run("user", "add", name, "--role", "auditor");
  const kept = whosent.run("user", "token", "ines");
  const removed = whosent.run("user", "token", "omar");
  await restoreFromBefore(whosent, () => whosent.run("user", "remove", "omar", "--role", "auditor"));

  const canRead = async (token) => {
    const headers = { authorization: `Bearer ${token}` };
    return (await fetch(`${whosent.address}/v1/systems/shop/records`, { headers })).ok;
  };
  expect({ kept: await canRead(kept), removed: await canRead(removed) }).toEqual({ kept: true, removed: false });
});

test("a retired signing key leaves the disk when no witness needs it", async ({ whosent }) => {
  whosent.run("system", "add", "shop");
  const keyFiles = () => readdirSync(join(whosent.folder, "keys"));
  expect(keyFiles()).toContain("signing.key");
  whosent.run("key", "rotate");
  await whosent.serve();
  await expect.poll(keyFiles).not.toContain("signing.key");
  whosent.run("check");
});

test("an import into a folder that is no installation is refused, and sets nothing up", async ({ whosent }) => {
  const transcripts = join(import.meta.dirname, "../agents/captures/claude-code-background/home/.claude/projects");
  expect.soft(() => whosent.run("import", transcripts, "--system", "shop")).toThrow("is not a Whosent data folder");
  expect(readdirSync(whosent.folder)).toEqual([]);
});
