// Being told by e-mail, through a real SMTP server.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test as base, expect } from "../support/fixtures.js";
import { BINARY, PYTHON_WITH_SDKS } from "../support/installation.js";
import { acceptInvitation, open } from "../support/steps.js";

const test = base.extend({
  /** Starts a server, and returns its port and the list that its mail arrives in. */
  smtp: async ({}, use) => {
    const started = [];
    await use(async (...words) => {
      const program = join(import.meta.dirname, "../support/smtp_server.py");
      const server = spawn(PYTHON_WITH_SDKS, [program, ...words], { stdio: ["ignore", "pipe", "ignore"] });
      started.push(server);
      const lines = createInterface({ input: server.stdout });
      const [port] = await once(lines, "line");
      const mails = [];
      lines.on("line", (line) => mails.push(JSON.parse(line)));
      return { port, mails };
    });
    for (const server of started) server.kill();
  },
});

const button = (page, name) => page.getByRole("button", { name, exact: true });

async function enter(browser, fresh, name, role) {
  const page = await browser.newPage();
  await acceptInvitation(page, fresh.run("user", "add", name, "--role", role));
  return page;
}

test("an admin sets the mail server, and staff get what they chose, with no content", async ({
  fresh,
  browser,
  smtp,
}) => {
  const { port, mails } = await smtp();
  const admin = await enter(browser, fresh, "adam", "admin");
  await open(admin, `${fresh.address}/admin/mail`);
  await admin.getByLabel("URL").fill("mail.example.com");
  await admin.getByLabel("Sender's address").fill("whosent@example.com");
  await button(admin, "Save the mail server").click();
  await expect(admin.getByRole("alert")).toContainText("smtp://HOST");
  await admin.getByLabel("URL").fill(`smtp://127.0.0.1:${port}`);
  await button(admin, "Save the mail server").click();
  await expect(admin.getByText("No e-mail is failing")).toBeVisible();

  const cleo = await enter(browser, fresh, "cleo@example.com", "compliance");
  await open(cleo, `${fresh.address}/account`);
  await expect(cleo.getByLabel("Your address")).toHaveValue("cleo@example.com");
  await cleo.getByLabel("Requests for access").uncheck();
  await button(cleo, "Keep this choice").click();
  await expect(cleo.getByText("Your choice of e-mails is saved")).toBeVisible();
  await expect(cleo.getByLabel("Requests for access")).not.toBeChecked();

  const carl = await enter(browser, fresh, "carl", "compliance");
  await open(carl, `${fresh.address}/account`);
  await expect(carl.getByText("until you give an address")).toBeVisible();
  await carl.getByLabel("Your address").fill("carl@example.com, eve@example.com");
  await button(carl, "Keep this choice").click();
  await expect(carl.getByRole("alert")).toContainText("Give one e-mail address");
  await carl.getByLabel("Your address").fill(" carl@example.com ");
  await button(carl, "Keep this choice").click();
  await button(carl, "Send me a test").click();
  const about = (subject) => mails.filter((mail) => mail.headers.subject.includes(subject));
  await expect.poll(() => about("reaches you").map((mail) => mail.to)).toEqual([["carl@example.com"]]);

  const key = fresh.run("source", "add", "app", "--system", "shop");
  await fresh.send(key, [{ kind: "tool_call", tool: "refund", session: "s-1", text: "Pay Zelda" }]);
  const rita = await enter(browser, fresh, "rita", "responder");
  const form = {
    system: "shop",
    query: "session=s-1",
    reason: "Fraud",
    ticket: "INC-7",
    seconds: 60,
    breaks_glass: "on",
  };
  await expect(await rita.request.post(`${fresh.address}/api/request-access`, { form })).toBeOK();
  await expect.poll(() => about("Break-glass").map((mail) => mail.to)).toEqual([["carl@example.com"]]);
  const [mail] = about("Break-glass");
  expect(JSON.stringify(mail)).not.toMatch(/rita|refund|Zelda|Fraud|INC-7|s-1/i);
  expect(mail.headers).toMatchObject({ from: "Whosent <whosent@example.com>", "auto-submitted": "auto-generated" });
  await open(carl, mail.text.match(/http\S+/)[0]);
  await expect(carl.getByText("Break-glass, not reviewed")).toBeVisible();
  await Promise.all([admin, cleo, carl, rita].map((page) => page.close()));
});

test("mail to another machine is encrypted, or it is not sent", async ({ fresh, smtp }) => {
  const [certificate, key, password] = ["mail.pem", "mail.key", "password"].map((name) => join(fresh.folder, name));
  // This address leads to this machine, and is not one that Whosent takes for its own.
  const host = "0.0.0.0";
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=mail -addext basicConstraints=CA:FALSE".split(" ");
  execFileSync("openssl", [...request, "-addext", `subjectAltName=IP:${host}`, "-keyout", key, "-out", certificate], {
    stdio: "pipe",
  });
  const attempt = (url, secret, trusted) => {
    writeFileSync(password, secret);
    fresh.run("mail", "set", url, "--from", "whosent@example.com", "--user", "whosent", "--password-file", password);
    const env = { WHOSENT_DATA: fresh.folder, ...(trusted && { SSL_CERT_FILE: certificate }) };
    const { stdout, stderr } = spawnSync(BINARY, ["mail", "test", "ada@example.com"], { env, encoding: "utf8" });
    return stdout + stderr;
  };
  const [plain, starting, wrapped] = [
    await smtp(),
    await smtp("starttls", certificate, key),
    await smtp("tls", certificate, key),
  ];
  const right = "made-up password\r\n";
  expect(attempt(`smtp://${host}:${plain.port}`, right, true)).toContain("STARTTLS");
  expect(attempt(`smtp://${host}:${starting.port}`, right, false)).toContain("certificate");
  expect(attempt(`smtp://${host}:${starting.port}`, "wrong", true)).toContain("535");
  expect(attempt(`smtp://${host}:${starting.port}`, right, true)).toContain("has accepted it");
  expect(attempt(`smtps://${host}:${wrapped.port}`, right, true)).toContain("has accepted it");
  await expect.poll(() => [plain, starting, wrapped].map(({ mails }) => mails.length)).toEqual([0, 1, 1]);
  expect(fresh.run("export", "--system", "_admin", "--format", "csv", "-o", "-")).not.toContain("made-up");
});

test("a system has several webhooks, and an edit keeps a webhook's URL", async ({ fresh, page }) => {
  await acceptInvitation(page, fresh.run("user", "add", "adam", "--role", "admin"));
  await open(page, `${fresh.address}/admin/webhooks`);
  const add = async (name) => {
    await page.getByLabel("Name, if").fill(name);
    await page.getByLabel("URL").fill("http://127.0.0.1:9/secret-path");
    for (const topic of ["Reminders", "A weekly digest"]) await page.getByLabel(topic).uncheck();
    await button(page, "Add the webhook").click();
  };
  for (const [name, key] of [
    ["", "shop"],
    ["triage", "shop/triage"],
  ]) {
    await add(name);
    await expect(page.getByRole("link", { name: `Edit ${key}`, exact: true })).toBeVisible();
  }
  await add("triage");
  await expect(page.getByRole("alert")).toContainText("exists already");
  await page.getByRole("link", { name: "Edit shop/triage" }).click();
  await expect(button(page, "Save the webhook")).toBeVisible();
  await page.getByLabel("Unauthorised actions").uncheck();
  await button(page, "Save the webhook").click();
  await expect.poll(() => fresh.run("webhook", "list")).toContain("shop/triage\t127.0.0.1\taccess,report,finding");
  expect(await page.content()).not.toContain("secret-path");
});
