// Signing in at a provider, and the pages on which it and the gateway are set up.
import { join } from "node:path";
import { call } from "../support/company.js";
import { expect, test } from "../support/fixtures.js";
import { connectWithConsent } from "../support/mcp-client.js";
import { PASSWORD, acceptInvitation, heading, live, open, rows, signIn } from "../support/steps.js";

const adminLog = (company) => company.whosent.run("export", "--system", "_admin", "--format", "csv", "-o", "-");

test("roles follow the claims, and a service account never signs in", async ({ company, page }) => {
  const { accounts } = company.provider;
  const signInAgain = async (login) => {
    await page.context().clearCookies();
    await company.signIn(page, login);
  };
  await signInAgain("audrey");
  await expect(page.getByRole("rowheader", { name: "Shop assistant" })).toBeVisible();

  // As Entra writes it for someone in over 200 groups.
  accounts.set("audrey", { email: "audrey@corp.example", _claim_names: { groups: "src1" } });
  await signInAgain("audrey");
  await expect(page.getByText("Your provider left your groups out")).toBeVisible();
  await expect(page.getByRole("heading", { name: "No system is open to you" })).toBeVisible();

  accounts.set("robot", { email: "robot@corp.example", preferred_username: "service-account-robot" });
  accounts.set("stranger", { email: "eve@elsewhere.example", groups: ["audit"] });
  accounts.set("impostor", { email: "ceo@corp.example", email_verified: false, groups: ["audit"] });
  accounts.set("nameless", { groups: ["audit"] });
  for (const [login, reason] of [
    ["impostor", "the e-mail address is not verified"],
    ["nameless", "the provider sent no claim email"],
    ["robot", "bears the mark of a service account"],
    ["stranger", "does not meet its issuer's rule for a human"],
  ]) {
    await signInAgain(login);
    await expect(page.getByRole("alert")).toContainText(reason);
  }
  expect(company.whosent.run("user", "list").split("\n")).toHaveLength(1);
  expect(adminLog(company)).toMatch(/claims of corp: auditor of shop[^]*claims of corp: no role/);
});

test("claims that only userinfo has are read, and a missing one is named", async ({ company, page }) => {
  const { provider, whosent } = company;
  provider.claimsInIdToken = false;
  provider.lifetime = 5;
  await company.signIn(page, "audrey");
  await expect(page.getByRole("rowheader", { name: "Shop assistant" })).toBeVisible();
  await page.context().clearCookies();
  provider.accounts.set("alice", { email: "alice@corp.example" });
  company.addUpstream("crm", "--mcp", company.tools.url, "--allow", "email=alice@corp.example");
  await company.planner(page);
  await open(page, company.at("/"));
  await expect(page.getByText("Roles here depend on the claim groups, which your provider did not send")).toBeVisible();

  // The ID token is disclosed once it has expired, and a verifier must then find that it meets the archived rule.
  const [key] = await company.records("issuer_key");
  expect(key.facts.issuer_key.human).toBe("sub=*");
  const bundle = join(whosent.folder, "bundle");
  await expect(() => {
    whosent.run("export", "--system", "shop", "--format", "bundle", "-o", bundle);
    const verdict = whosent.run("verify", bundle, "--json", "--key", whosent.run("key", "show", "--system", "shop"));
    expect(JSON.parse(verdict).checks.attribution).toBe("passed");
  }).toPass();
});

test("a sign-in cannot be finished in another browser, or twice", async ({ company, page, request }) => {
  const started = await request.get(company.at("/auth/corp"), { maxRedirects: 0, headers: { accept: "text/html" } });
  await page.goto(started.headers().location);
  await page.getByLabel("Login").fill("audrey");
  await page.getByRole("button", { name: "Continue" }).click();
  await expect(page.getByRole("alert")).toContainText("began in another browser");
  const replayed = await request.get(page.url(), { headers: { accept: "text/html" } });
  expect(replayed.status()).toBe(403);
  expect(company.whosent.run("user", "list")).toBe("");
});

test("an admin sets it all up in the pages, and a local account directs as asserted", async ({ company, page }) => {
  const { whosent, provider, tools } = company;
  await acceptInvitation(page, whosent.run("user", "add", "root", "--role", "admin"));
  whosent.run("user", "add", "root", "--role", "compliance");
  await open(page, company.at("/admin/issuers"));
  await page.getByLabel("Name", { exact: true }).fill("partner");
  await page.getByLabel("URL, exactly").fill("http://id.partner.example");
  await page.getByLabel("Accept its access tokens").check();
  await page.getByRole("button", { name: "Save the issuer" }).click();
  await expect(page.getByRole("alert")).toContainText("is not a URL with https");
  await page.getByLabel("URL, exactly").fill("https://id.partner.example");
  await page.getByLabel("Its JWK Set").fill(JSON.stringify(await provider.jwks()));
  await page.getByRole("button", { name: "Save the issuer" }).click();
  await expect(page.getByRole("row", { name: /partner/ })).toContainText("May only continue a chain");

  await page.getByRole("link", { name: "Agents", exact: true }).click();
  await page.getByLabel("Name, which is").fill("writer");
  await page.getByRole("button", { name: "Make a client secret" }).click();
  await expect(page.locator(".secret code")).toContainText("whosent_agent_");

  await page.getByRole("link", { name: "Upstreams" }).click();
  await page.getByLabel("Name", { exact: true }).fill("files");
  await page.getByLabel("URL", { exact: true }).fill(tools.url);
  await page.getByLabel("Stored credential").fill("Bearer k-123");
  await page.getByRole("button", { name: "Save the upstream" }).click();
  await expect(page.getByRole("row", { name: /files/ })).toContainText("stored credential in Authorization");
  await page.getByLabel("Let a call that no authorisation covers run").check();
  await page.getByRole("button", { name: "Save the rules" }).click();
  await expect(page.getByText("Saved.")).toBeVisible();

  const url = company.at("/gateway/shop/files");
  const answer = (button) => async (consent) => {
    await open(page, consent);
    await page.getByLabel("Another tool, by name").fill("read_record");
    await page.getByRole("button", { name: button }).click();
    await page.getByText("You can close this page").waitFor();
  };
  await expect(connectWithConsent(url, "Planner", answer("Decline"))).rejects.toThrow("access_denied");
  const planner = await connectWithConsent(url, "Planner", answer("Authorise"));
  company.closeLater(planner.close);
  await call(planner.client, "read_record", { id: "1" });
  const [read] = await company.records("tool_call");
  expect(read.facts).toMatchObject({ attribution: "asserted", authorisation: "authorised" });

  const key = whosent.run("source", "add", "hooks", "--system", "shop");
  await whosent.send(key, { kind: "tool_call", tool: "shell", person: { subject: "root@laptop" } });
  await open(page, company.at("/aliases"));
  await page.getByLabel("Subject", { exact: true }).fill("root");
  await page.getByLabel("Its issuer").fill(read.person.issuer);
  await page.getByLabel("Other subject").fill("root@laptop");
  await page.getByRole("button", { name: "Link them" }).click();
  await expect(page.getByRole("button", { name: "Unlink" })).toHaveCount(2);
  await page.getByRole("link", { name: "My agents" }).click();
  await expect(rows(page)).toHaveText([/shell.*Outcome unknown/, /read_record.*Success/]);

  const log = adminLog(company);
  for (const deed of ["issuer partner", "agent writer", "upstream files", "runs and is flagged", "linked root"]) {
    expect(log).toContain(deed);
  }
  expect(log).not.toContain("k-123");
});

test("while the provider is down a local account gets in, and that is recorded", async ({ company, page }) => {
  const { whosent, provider } = company;
  await acceptInvitation(page, whosent.run("user", "add", "rescue", "--role", "responder"));
  await page.context().clearCookies();
  await provider.stop();
  const answer = await page.request.get(company.at("/auth/corp"), { headers: { accept: "text/html" } });
  expect([answer.status(), await answer.text()]).toEqual([502, expect.stringContaining("Sign in another way")]);
  whosent.passwords.rescue = PASSWORD;
  await signIn(page, whosent, "rescue");
  await live(page);
  await expect(heading(page)).toHaveText("Systems");
  expect(adminLog(company)).toContain("signed in with a local password");
});
