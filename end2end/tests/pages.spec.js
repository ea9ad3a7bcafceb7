// Every page: how it looks, and what it says while it loads, is empty, is denied or has failed.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../support/fixtures.js";
import { expectSoundLooks } from "../support/looks.js";
import { acceptInvitation, heading, open, signIn } from "../support/steps.js";

const inSystem = (...pages) => pages.map((page) => `systems/:system${page}`);

/** By the demo's account that sees the most of each. */
const PAGES = {
  auditor: [
    ...["", "search", "inbox", "findings", "verify", "lab", "account", "my-agents"],
    ...inSystem("", "/records", "/records/:index", "/sessions", "/session", "/person", "/agent", "/sources"),
    ...inSystem("/affected", "/touched"),
  ],
  compliance: [
    ...["people", "aliases", "approvals", "requests", "requests/:index"],
    ...inSystem("/data", "/expiry", "/candidates", "/findings", "/findings/:index"),
    ...inSystem("/report", "/report/sample", "/report/issued", "/report/register", "/policy", "/holds"),
    ...inSystem("/report/pauses", "/report/reconcile", "/report/prepared", "/report/prepared/:index"),
  ],
  responder: inSystem("/access", "/incidents", "/incidents/:index", "/import", "/integrity", "/verify"),
  admin: [
    "admin",
    "admin/machines",
    "admin/issuers",
    "admin/agents",
    "admin/upstreams",
    "admin/webhooks",
    "admin/mail",
    "admin/anchors",
    "connect",
  ],
};
/** They have tests of their own below, in first-run.spec.js or in second-factors.spec.js. */
const DOORS = [
  "sign-in",
  "second-factor",
  "setup/:code",
  "invitation/:code",
  "auth/:issuer",
  "auth/:issuer/callback",
  "oauth/authorize",
];
const ALL = Object.values(PAGES).flat();
const WITHOUT_DATA = ["verify"];
const OPEN_TO_ANYONE = ["", "search", "inbox", "findings", "verify", "account", "my-agents", "connect"];

function pathOf(route, { system, index, incident, finding, request, report, session, person, about, agent }) {
  const query = {
    people: { subject: person },
    search: { q: "loan" },
    connect: { key: "ab".repeat(32) },
    "systems/:system/session": { session },
    "systems/:system/access": { session },
    "systems/:system/person": { person },
    "systems/:system/affected": { about },
    "systems/:system/agent": { agent },
  }[route];
  const number =
    {
      "systems/:system/incidents/:index": incident,
      "systems/:system/report/prepared/:index": report,
      "systems/:system/findings/:index": finding,
      "requests/:index": request,
    }[route] ?? index;
  const path = route.replace(":system", system).replace(":index", number);
  return `/${path}${query ? `?${new URLSearchParams(query)}` : ""}`;
}

async function namesInDemo(demo) {
  const headers = { authorization: `Bearer ${demo.run("user", "token", "auditor")}` };
  const records = async (kind, log = "lending") =>
    (await (await fetch(`${demo.address}/v1/systems/${log}/records?kind=${kind}`, { headers })).json()).records;
  const { index, facts, person, about } = (await records("tool_call")).find(({ person, about }) => person && about);
  const incident = (await records("incident_file")).at(-1).index;
  const request = (await records("subject_request", "_admin")).at(-1).index;
  const report = (await records("prepared_report")).at(-1).index;
  const finding = (await records("finding")).at(-1).index;
  const [session, agent] = [facts.session, facts.agents[0]];
  return {
    system: "lending",
    index,
    incident,
    finding,
    request,
    report,
    session,
    person: person.subject,
    about: about[0],
    agent,
  };
}

/** As a click on a link does, without loading the document again. */
const follow = (page, path) =>
  page.evaluate((href) => {
    const link = document.body.appendChild(Object.assign(document.createElement("a"), { href }));
    link.click();
    link.remove();
  }, path);

test("these lists have every route", () => {
  const source = readFileSync(join(import.meta.dirname, "../../app/src/routes.rs"), "utf8");
  const routes = [...source.matchAll(/"(.*?)" => /g)].map(([, route]) => route);
  expect([...ALL, ...DOORS].sort()).toEqual(routes.sort());
});

for (const [account, routes] of Object.entries(PAGES)) {
  test(`the ${account}'s pages are accessible, and fit a phone and paper`, async ({ page, demo }) => {
    test.slow();
    const names = await namesInDemo(demo);
    await signIn(page, demo, account);
    for (const route of routes) {
      await open(page, demo.address + pathOf(route, names));
      await expect.soft(page.locator(".empty[role=alert]"), route).toHaveCount(0, { timeout: 1 });
      await expectSoundLooks(page, `/${route}`);
    }
  });
}

test("so are the pages on the way in", async ({ page, company }) => {
  const invitation = company.whosent.run("user", "add", "ines", "--role", "auditor");
  for (const url of [
    company.at("/sign-in"),
    invitation,
    company.at("/auth/nobody"),
    company.at("/auth/corp/callback"),
  ]) {
    await open(page, url);
    await expectSoundLooks(page, url);
  }
  await company.planner(page, async (page) => {
    await page.getByLabel("read_record", { exact: true }).check();
    await expectSoundLooks(page, "consent");
  });
});

test("every page says that it is loading, and then that it failed", async ({ browser, demo }) => {
  // Not the fixture's page, which takes a failed request for a fault.
  const [page, names] = [await browser.newPage(), await namesInDemo(demo)];
  await signIn(page, demo, "auditor");
  await open(page, `${demo.address}/verify`);
  let fail;
  let failed;
  await page.route("**/api/**", (request) => failed.then(() => request.abort()));
  for (const route of ALL.filter((route) => !WITHOUT_DATA.includes(route))) {
    failed = new Promise((resolve) => (fail = resolve));
    await follow(page, pathOf(route, names));
    await expect(page.locator(".loading"), route).toHaveText("Loading…");
    fail();
    await expect(page.getByRole("alert"), route).toContainText("The server cannot be reached");
    await follow(page, "/verify");
    await expect(heading(page)).toHaveText("Verify a file");
  }
  await page.close();
});

test("every page of an empty system has its heading, and every other is denied to a member", async ({
  page,
  fresh,
}) => {
  test.slow();
  const names = {
    system: "shop",
    index: 0,
    incident: 0,
    finding: 0,
    request: 0,
    report: 0,
    session: "s",
    person: "ada",
    about: "c",
    agent: "main",
  };
  const visit = async (route) => {
    await follow(page, "/verify");
    await expect(heading(page)).toHaveText("Verify a file");
    await follow(page, pathOf(route, names));
    if (route !== "verify") await expect(heading(page), route).not.toHaveText("Verify a file");
    return (await page.locator(".empty[role=alert] h1").allTextContents()).join();
  };
  await acceptInvitation(page, fresh.run("user", "add", "bo", "--role", "member"));
  for (const route of ALL.filter((route) => !OPEN_TO_ANYONE.includes(route))) {
    expect.soft(await visit(route), route).toMatch(/You do not have access to this|Not found/);
  }
  await expectSoundLooks(page, "denied");

  for (const role of ["admin", "compliance", "responder"]) fresh.run("user", "add", "bo", "--role", role);
  const absent = [
    "lab",
    "requests/:index",
    ...inSystem("/session", "/person", "/affected", "/agent", "/incidents/:index", "/report/prepared/:index"),
    ...inSystem("/findings/:index"),
  ];
  for (const route of ALL) expect.soft(await visit(route), route).toBe(absent.includes(route) ? "Not found" : "");
});
