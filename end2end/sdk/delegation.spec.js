// Consent, narrowed tokens and their renewal.
import { listen } from "../agents/http.js";
import { startExample } from "../support/examples.js";
import { answerConsent, expect, gradedCalls, test } from "./fixtures.js";
import { LANGUAGES } from "./program.js";

const TOOLS = ["read_record", "export_record"];
const READ = { tool: "read_record", outcome: "success" };
const VERIFIED_READ = "alice > planner > researcher: read_record verified authorised success";

const addPlanner = (company) =>
  company.whosent.run("agent", "add", "planner", "--system", "shop", "--redirect-uri", "http://127.0.0.1/callback");

const postForm = (url, form) => fetch(url, { method: "POST", body: new URLSearchParams(form) });

for (const language of LANGUAGES) {
  /** Alice authorises the planner, which delegates reading to the researcher. */
  async function start({ machine, company, page }) {
    const secret = addPlanner(company);
    const program = machine.driver(language);
    const whosent = await program.sdk.Whosent(company.whosent.address);
    const authorizing = whosent.authorize("planner", secret, { tools: TOOLS, save: await program.sdk.saver() });
    await answerConsent(company, page, await program.consentLink());
    const planner = await authorizing;
    const researcher = await planner.delegate("researcher", company.researcherSecret, { tools: ["read_record"] });
    return { secret, program, whosent, planner, researcher };
  }

  test.describe(language, () => {
    test("a sub-agent's token is narrowed, and cannot be widened", async ({ machine, company, page }) => {
      const example = await startExample(language, company.whosent.address);
      company.closeLater(example.stop);
      company.addUpstream("crm", "--mcp", example.url);
      const { secret, program, whosent, planner, researcher } = await start({ machine, company, page });

      const answer = await program.sdk.callTool(researcher, company.crm, "read_record");
      expect(answer).toEqual({ id: "42", person: "alice", agents: ["planner", "researcher"] });
      await researcher.record("tool_call", { tool: "export_record", outcome: "success" });
      await whosent.flush();
      await planner.record("tool_call", { tool: "export_record", outcome: "success" });
      await whosent.flush();
      expect(await gradedCalls(company)).toEqual([
        VERIFIED_READ,
        "alice > planner > researcher: export_record verified unauthorised success",
        "alice > planner: export_record verified authorised success",
      ]);
      const sessions = (await company.records("tool_call")).map(({ facts }) => facts.session);
      expect(new Set(sessions)).toEqual(new Set([await planner.session()]));
      expect(program.log).toBe("");

      const wider = researcher.delegate("planner", secret, { tools: TOOLS });
      await expect(wider).rejects.toMatchObject({ name: "CredentialError", code: "invalid_scope" });
      await expect(planner.delegate("researcher", "wrong")).rejects.toMatchObject({ code: "invalid_client" });
      for (const tools of [[], ["read_record tool:export_record"], "read_record"]) {
        await expect(planner.delegate("researcher", company.researcherSecret, { tools })).rejects.toThrow("a list");
      }
      const other = company.addUpstream("other", "--mcp", example.url);
      const confined = await planner.delegate("researcher", company.researcherSecret, { resource: other });
      const ping = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" });
      expect(await program.sdk.post(confined, company.crm, ping)).toBe(401);
      await expect(program.sdk.post(researcher, example.url, ping)).rejects.toThrow("token goes only to");
    });

    test.describe(() => {
      test.use({ companyOptions: { tokenSeconds: 6 } });

      test("a chain of tokens is renewed after it has expired", async ({ machine, company, page }) => {
        const { program, whosent, researcher } = await start({ machine, company, page });
        const headers = { authorization: `Bearer ${await researcher.token()}` };
        await expect.poll(async () => (await fetch(company.at("/v1/messages"), { headers })).status).toBe(401);
        await researcher.record("tool_call", READ);
        await whosent.flush();
        expect(await gradedCalls(company)).toEqual([VERIFIED_READ]);
        expect(new Set(await program.sdk.saved()).size).toBeGreaterThan(1);
      });
    });

    test("a revoked token is replaced, and an ended directive is reported", async ({ machine, company, page }) => {
      const { secret, program, whosent, planner, researcher } = await start({ machine, company, page });
      const revoke = async (token) => {
        const form = { token, client_id: "planner", client_secret: secret };
        expect((await postForm(company.at("/oauth/revoke"), form)).status).toBe(200);
      };
      await revoke(await planner.token());
      await (await researcher.record("tool_call", READ)).receipt();
      await revoke(await planner.token());
      await program.sdk.callTool(researcher, company.crm, "read_record");
      expect((await gradedCalls(company)).filter((call) => call === VERIFIED_READ)).toHaveLength(2);
      expect(company.tools.calls).toHaveLength(1);

      const saved = (await program.sdk.saved()).at(-1);
      await revoke(saved.slice(saved.indexOf(":") + 1));
      const late = await researcher.record("reply", { text: "Too late" });
      await expect(late.receipt()).rejects.toMatchObject({ name: "CredentialError", code: "invalid_grant" });
      await expect(whosent.close()).rejects.toMatchObject({ name: "UndeliveredError", failed: 1 });
      expect(machine.kept("queue")).toMatchObject([{ text: "Too late", person: { subject: "alice" } }]);
    });

    test("only the same consent picks up what a killed process left", async ({ machine, company, page }) => {
      const { secret, program, researcher } = await start({ machine, company, page });
      const saved = (await program.sdk.saved()).at(-1);
      // While the agent is removed, its event can get no receipt.
      company.whosent.run("agent", "remove", "researcher");
      await expect((await researcher.record("tool_call", READ)).receipt()).rejects.toThrow("got no token");
      await program.kill();
      company.researcherSecret = company.whosent.run("agent", "add", "researcher", "--system", "shop");

      const anew = await start({ machine, company, page });
      await anew.whosent.close();
      expect(await gradedCalls(company)).toEqual([]);

      const { sdk } = machine.driver(language);
      const whosent = await sdk.Whosent(company.whosent.address);
      await expect(whosent.resume("planner", secret, saved, { save: await sdk.saver() })).rejects.toThrow("secret");
      const planner = await whosent.resume("planner", anew.secret, saved, { save: await sdk.saver() });
      await planner.delegate("researcher", company.researcherSecret, { tools: ["read_record"] });
      await whosent.close();
      expect(await gradedCalls(company)).toEqual([VERIFIED_READ]);
    });

    test("a web application takes the answer, and a refusal is an error", async ({ machine, company, page }) => {
      const application = await listen((_, response) =>
        response
          .writeHead(200, { "content-type": "text/html" })
          .end('<link rel="icon" href="data:,">You can close this page'),
      );
      company.closeLater(application.stop);
      const secret = addPlanner(company);
      const program = machine.driver(language);
      const whosent = await program.sdk.Whosent(company.whosent.address);
      const request = { tools: TOOLS, redirectUri: `${application.url}/callback` };
      const authorization = await whosent.beginAuthorization("planner", request);
      await answerConsent(company, page, await authorization.url());
      const another = await whosent.beginAuthorization("planner", request);
      await expect(whosent.finishAuthorization(another, secret, page.url())).rejects.toThrow("another request");
      const planner = await whosent.finishAuthorization(authorization, secret, page.url());
      expect(await planner.person()).toEqual({ issuer: company.provider.issuer, subject: "alice" });

      const declined = whosent.authorize("planner", secret, { tools: TOOLS }).catch((error) => error);
      await answerConsent(company, page, await program.consentLink(), "Decline");
      expect(await declined).toMatchObject({ name: "CredentialError", code: "access_denied" });
      const unanswered = whosent.authorize("planner", secret, { tools: TOOLS, timeoutMs: 1 });
      await expect(unanswered).rejects.toThrow("nobody authorised planner");
    });
  });
}
