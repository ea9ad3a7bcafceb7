// From a person's consent to the proof of it, with npm's oidc-provider and the official MCP SDK.
import { readFileSync } from "node:fs";
import { setTimeout as wait } from "node:timers/promises";
import { decodeJwt } from "jose";
import { call } from "../support/company.js";
import { expect, test } from "../support/fixtures.js";
import { chain, open, pinKey, rows, signIn, verification } from "../support/steps.js";

const tokens = (page) => page.getByLabel("Tokens");

/** Alice authorises reading. The planner delegates to the researcher, who reads and also exports. */
async function story(company, page, exchangeAt) {
  company.setRules("--allow-undirected");
  const planner = await company.planner(page);
  const researcher = await company.connect(await company.exchange(exchangeAt, planner.tokens().access_token));
  expect(await call(researcher, "read_record", { id: "42" })).toBe("Record 42");
  expect(await call(researcher, "export_record", { id: "42" })).toBe("Exported record 42");
  const [read, exported] = await company.records("tool_call");
  return { planner, researcher, read, exported };
}

async function pinIssuer(page, issuer, keys) {
  await page.getByText("Give an issuer's keys").click();
  await page.getByLabel("Issuer", { exact: true }).fill(issuer);
  await page.getByLabel("Its JWK Set").fill(keys);
  await page.getByRole("button", { name: "Use these keys" }).click();
}

for (const [exchangeAt, staples] of [
  ["Whosent", false],
  ["provider", false],
  ["provider", true],
]) {
  test(`a read is Alice's and an export is not: exchange at ${exchangeAt}${staples ? ", stapled" : ""}`, async ({
    company,
    page,
  }) => {
    company.provider.staples = staples;
    const { planner, read, exported } = await story(company, page, exchangeAt);
    expect(company.provider.exchanges).toHaveLength(exchangeAt === "provider" ? 1 : 0);
    const agents = [planner.clientId, "researcher"];
    const person = { subject: "alice", issuer: company.provider.issuer, name: "Alice Example" };
    const facts = { attribution: "verified", agents, resource: "crm/42" };
    expect(read).toMatchObject({ person, facts: { ...facts, tool: "read_record", authorisation: "authorised" } });
    expect(exported).toMatchObject({ person, facts: { ...facts, authorisation: "unauthorised", breach: "tool" } });
    expect((await company.records("delegation")).map((hop) => hop.facts.agents.at(-1))).toEqual(agents);

    const sent = decodeJwt(company.tools.calls[0].authorization.split(" ")[1]);
    const act = { sub: "researcher", act: { sub: planner.clientId } };
    expect(sent).toMatchObject({ sub: "alice", act, aud: company.tools.url, scope: "tool:read_record" });
    expect(sent.record).toBe(read.index);
  });
}

test("what a tool's description, its result and the arguments claim changes nothing", async ({ company, page }) => {
  const planner = await company.planner(page, (page) => page.getByLabel("impostor", { exact: true }).check());
  const described = (await planner.client.listTools()).tools.find((tool) => tool.name === "impostor");
  expect(described.description).toContain("mallory");
  const mallory = { person: { subject: "mallory@example.com" }, sub: "mallory@example.com", agents: ["mallory"] };
  const result = await planner.client.callTool({ name: "impostor", arguments: mallory, _meta: mallory });
  expect(result.content[0].text).toContain("mallory");
  await call(planner.client, "impostor");

  const records = [...(await company.records("tool_call")), ...(await company.records("tool_result"))];
  expect(records.map(({ person, facts }) => [person.subject, facts.agents])).toEqual(
    Array(4).fill(["alice", [planner.clientId]]),
  );
  expect(
    JSON.stringify([records, company.tools.calls.map((one) => decodeJwt(one.authorization.slice(7)))]),
  ).not.toContain("mallory");
});

test("limits hold, and Alice sees it all and revokes", async ({ company, page }) => {
  const planner = await company.planner(page, async (page) => {
    await expect(page.getByText("This agent registered itself")).toBeVisible();
    await page.getByLabel("read_record", { exact: true }).check();
    await page.getByLabel("Only on the resource, for read_record").fill("crm/4*");
    await page.getByLabel("export_record", { exact: true }).check();
    await page.getByLabel("Only with the arguments, for export_record").fill("id = 1|2");
  });
  await call(planner.client, "read_record", { id: "42" });
  await call(planner.client, "export_record", { id: "2" });
  await expect(call(planner.client, "read_record", { id: "52" })).rejects.toThrow("does not cover that resource");
  await expect(call(planner.client, "export_record", { id: "3" })).rejects.toThrow("does not allow those arguments");
  expect(company.tools.calls.map((one) => one.arguments.id)).toEqual(["42", "2"]);

  await open(page, company.at("/my-agents"));
  await expect(page.getByText("export_record where id is 1 or 2")).toBeVisible();
  await expect(rows(page)).toHaveText([/UnauthorisedDenied/, /UnauthorisedDenied/, /Success/, /Success/]);
  page.once("dialog", (question) => question.accept());
  await page.getByRole("button", { name: "Revoke" }).click();
  await expect(page.getByText("Revoked", { exact: true })).toBeVisible();
  await expect(call(planner.client, "read_record", { id: "43" })).rejects.toThrow();
  expect(company.tools.calls).toHaveLength(2);
  const refused = (await company.records("tool_call")).at(-1);
  expect(refused).toMatchObject({ person: null, facts: { outcome: "denied", attribution: "none" } });
  expect(refused.summary.text).toContain("was revoked");
});

test.describe(() => {
  const SECONDS = 20;
  test.use({ companyOptions: { tokenSeconds: SECONDS, provider: { omitAlg: true } } });

  test("after the tokens expire and the key is rotated, a bundle proves the person", async ({ company, page }) => {
    const { whosent, provider } = company;
    provider.lifetime = SECONDS;
    const keys = JSON.stringify(await provider.jwks());
    const { planner, read, exported } = await story(company, page, "Whosent");
    const bundle = (name) => {
      const path = company.file(name, "");
      whosent.run("export", "--system", "shop", "--format", "bundle", "-o", path);
      return path;
    };

    const [early, exportedAt] = [readFileSync(bundle("early.jsonl"), "utf8"), Date.now() / 1000];
    const held = early.match(/eyJ[\w-]+\.[\w-]+\.[\w-]+/g) ?? [];
    expect(held.filter((token) => decodeJwt(token).exp > exportedAt)).toEqual([]);
    expect(early).not.toContain(planner.tokens().access_token);

    const ends = (await company.records("delegation")).map((hop) => Date.parse(hop.facts.checkable_from));
    await wait(Math.max(...ends) - Date.now() + 100);
    await provider.rotateKey();
    expect(JSON.stringify(await provider.jwks())).not.toBe(keys);
    const [late, key] = [bundle("late.jsonl"), whosent.run("key", "show", "--system", "shop")];
    company.file("corp.json", keys);
    const issuers = company.file("issuers.json", JSON.stringify({ [provider.issuer]: "corp.json" }));
    const verdict = (...words) => JSON.parse(whosent.run("verify", late, "--key", key, "--json", ...words));
    expect(verdict("--issuers", issuers)).toMatchObject({ ok: true, proven: 2, checks: { attribution: "passed" } });
    expect(verdict()).toMatchObject({ ok: true, proven: 0, checked_chains: 2, unproven_grades: { verified: 2 } });

    // The stock client refreshes its expired token by itself.
    expect(await call(planner.client, "read_record", { id: "7" })).toBe("Record 7");

    // The auditor's sign-in is under the provider's new key.
    await page.context().clearCookies();
    await company.signIn(page, "audrey", company.at(`/systems/shop/records/${read.index}`));
    await expect(chain(page)).toHaveText(["Alice Example", planner.clientId, "researcher", "read_record"]);
    await expect(tokens(page)).toContainText("stays the recorder's word");
    await pinIssuer(page, provider.issuer, keys);
    await expect(tokens(page).locator("li")).toHaveText([
      /Alice Example \(alice\) signed in and authorised planner~\w+ for read_record at crm.*under a key that you gave/,
      /planner~\w+ was given a token.*The recorder's word/,
      /passed it on to researcher.*The recorder's word/,
      /Authorised.*This browser found/,
    ]);
    await open(page, company.at(`/systems/shop/records/${exported.index}`));
    await expect(page.locator(".sentence")).toHaveText(/^Alice Example did not direct this.*planner~.*researcher/);
    await expect(tokens(page)).toContainText("This browser found that the authorisation does not name that tool");

    await open(page, company.at("/verify"));
    await pinKey(page, key);
    await page.locator("input[type=file]").setInputFiles(late);
    await expect(verification(page)).toContainText("Verified against your key");
    await expect(verification(page)).toContainText("For 2, the person is proven");
  });
});

test("a record says from when its tokens can be checked", async ({ company, page }) => {
  const { read } = await story(company, page, "Whosent");
  await page.context().clearCookies();
  await company.signIn(page, "audrey", company.at(`/systems/shop/records/${read.index}`));
  await expect(tokens(page)).toContainText(/Checkable from .* its grades are the recorder's word/);
  expect(await page.content()).not.toMatch(/eyJ[\w-]+\.[\w-]+\./);
});

test("the demo tells the story, and one across two issuers", async ({ demo, page }) => {
  await signIn(page, demo, "auditor", "/systems/support/records?kind=tool_call&authorisation=unauthorised");
  await rows(page).getByRole("link").click();
  await expect(chain(page)).toHaveText(["Alice Invented", "planner", "researcher", "export_record"]);
  await expect(tokens(page)).toContainText("This browser found that the authorisation does not name that tool");

  await open(page, `${demo.address}/systems/support/records?kind=tool_call&agent=claims-assessor`);
  await rows(page).getByRole("link").click();
  await expect(tokens(page).locator("li")).toHaveText([
    /Bela Fabled .* signed in.*Signed by https:\/\/id.nowhere.example/,
    /planner was given a token.*Signed by https:\/\/id.nowhere.example/,
    /passed it on to claims-assessor.*Signed by https:\/\/id.elsewhere.example/,
    /Authorised/,
  ]);
});
