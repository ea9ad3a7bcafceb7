// Follows the manual and the packages' READMEs as a newcomer would: their commands and programs run as they are written.
import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { python } from "../agents/launch.js";
import { startModel } from "../agents/model.js";
import { PYTHON_SDK, startExample, typescriptCommand } from "../support/examples.js";
import { BINARY, PYTHON_WITH_SDKS } from "../support/installation.js";
import { answerConsent, expect, gradedCalls, test } from "./fixtures.js";
import { LANGUAGES } from "./program.js";

const ROOT = join(import.meta.dirname, "../..");
const PACKAGES = join(ROOT, "end2end/node_modules");
const HOW_TO = "docs/how-to/use-an-sdk.md";
const MANUALS_URL = "http://127.0.0.1:7380";
const VERIFIED_READ = "alice > planner > researcher: read_record verified authorised success";

/** The code blocks in one language between a heading and the next. */
function blocks(page, heading, language) {
  const sections = readFileSync(join(ROOT, page), "utf8").split(/^##+ /m);
  const section = sections.find((one) => one.startsWith(`${heading}\n`));
  return [...section.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map(([, code]) => code);
}

async function shell(commands, cwd, env) {
  const options = { cwd, env: { ...process.env, ...env } };
  return (await promisify(execFile)("bash", ["-euc", commands], options)).stdout;
}

/** Runs the manual's commands on the company's server, with an example as the tool server. Returns the secrets. */
async function prepareServer(company, language) {
  const example = await startExample(language, company.whosent.address);
  company.closeLater(example.stop);
  const commands = blocks(HOW_TO, "Prepare the server", "bash")[0]
    .replace(/^whosent system add shop .*\n/, "") // The company has it.
    .replace("https://crm.example.com/mcp", example.url);
  const script = `whosent() { "$BINARY" "$@"; }\n${commands}printenv PLANNER_SECRET RESEARCHER_SECRET`;
  const output = await shell(script, ROOT, { BINARY, WHOSENT_DATA: company.whosent.folder });
  const [PLANNER_SECRET, RESEARCHER_SECRET] = output.trim().split("\n").slice(-2);
  return { PLANNER_SECRET, RESEARCHER_SECRET };
}

/** Alice answers the program's link. Returns its output. */
async function runWithConsent(program, company, page) {
  await answerConsent(company, page, await program.consentLink());
  return program.finish();
}

/** Returns the URL of a repository with the SDKs as they are in the working tree, and the tag that npm needs. */
async function publish(home) {
  const origin = join(home, "origin");
  const isSource = (path) => !/^(dist|node_modules|__pycache__|.*\.tgz)$/.test(basename(path));
  cpSync(join(ROOT, "sdk"), join(origin, "sdk"), { recursive: true, filter: isSource });
  const author = "git config user.name Ada && git config user.email ada@example.com";
  await shell(`git init && ${author} && git add . && git commit --message SDKs`, origin);
  const [tag] = blocks("sdk/typescript/README.md", "Install from a git URL", "bash");
  await shell(`git clone origin maintainer && cd maintainer && ${author}\n${tag}`, home);
  return `file://${origin}`;
}

/** Each makes an empty project, installs into it, checks the program's types, and returns the command that runs it. */
const PROJECTS = {
  async python(project, install, code) {
    writeFileSync(join(project, "agent.py"), code);
    const interpreter = join(project, "venv/bin/python");
    await shell(`python3 -m venv venv\nsource venv/bin/activate\n${install}`, project);
    const cache = join(dirname(PYTHON_WITH_SDKS), "../../mypy-installed");
    const mypy = `"${PYTHON_WITH_SDKS}" -m mypy --strict --cache-dir "${cache}" --python-executable "${interpreter}"`;
    await shell(`${mypy} agent.py`, project);
    return [interpreter, "agent.py"];
  },
  async typescript(project, install, code) {
    writeFileSync(join(project, "agent.mts"), code);
    writeFileSync(join(project, "package.json"), "{}");
    await shell(install, project, { npm_config_prefer_offline: "true", npm_config_audit: "false" });
    const types = `--types node --typeRoots "${PACKAGES}/@types"`;
    await shell(`"${PACKAGES}/.bin/tsc" --strict --module nodenext --skipLibCheck ${types} agent.mts`, project);
    return [process.execPath, "agent.mjs"];
  },
};

const INSTALLS = [
  ["python", "a git URL", blocks(HOW_TO, "Install", "bash")[0]],
  ["python", "its archive", blocks("sdk/python/README.md", "Install", "bash")[1]],
  ["typescript", "a git URL", blocks("sdk/typescript/README.md", "Install from a git URL", "bash")[1]],
  ["typescript", "its archive", blocks(HOW_TO, "Install", "bash")[1]],
];

for (const [language, source, commands] of INSTALLS) {
  test(`${language}, installed from ${source}, reaches a verified call`, async ({ company, machine, page }) => {
    expect(readFileSync(join(ROOT, `sdk/${language}/README.md`), "utf8")).toContain(commands);
    const install = commands.replace("URL_OF_THIS_REPOSITORY", await publish(machine.home));
    const project = join(machine.home, "project");
    mkdirSync(project);
    const [code] = blocks(HOW_TO, "Record, delegate and send", language);
    const command = await PROJECTS[language](project, install, code.replace(MANUALS_URL, company.whosent.address));
    const program = machine.run(command, { cwd: project, env: await prepareServer(company, language) });
    const output = await runWithConsent(program, company, page);

    expect(await gradedCalls(company)).toEqual([VERIFIED_READ]);
    expect(output).toBe(`The call is record ${(await company.records("tool_call"))[0].index}\n`);
    expect(await company.summaries("prompt")).toEqual(["Summarise case 42"]);
    expect(await company.summaries("spawn_agent")).toEqual(["Read case 42"]);
    expect(program.log).toBe("");
  });
}

test("typescript calls a tool through the gateway", async ({ company, machine, page }) => {
  const headings = ["Record, delegate and send", "Call tools through the gateway"];
  const code = headings.map((heading) => blocks(HOW_TO, heading, "typescript")[0]).join("");
  const command = await typescriptCommand(code.replaceAll(MANUALS_URL, company.whosent.address));
  const program = machine.run(command, { cwd: import.meta.dirname, env: await prepareServer(company, "typescript") });
  expect(await runWithConsent(program, company, page)).toContain("person: 'alice'");
  expect(await gradedCalls(company)).toEqual([VERIFIED_READ, VERIFIED_READ]);
});

for (const framework of ["OpenAI Agents", "LangGraph", "Pydantic AI"]) {
  test(`the recipe for ${framework} reaches a verified call`, async ({ company, machine, page }) => {
    const task = "Read case 42 [[research]]";
    const model = await startModel({
      plan: [{ tool: "ask_researcher", input: { task } }, { say: "Case 42 is closed." }],
      research: [{ tool: "read_record", input: { id: "42" } }, { say: "It is closed." }],
    });
    company.closeLater(model.stop);
    const [main] = blocks(HOW_TO, "Recipes for frameworks", "python");
    writeFileSync(join(machine.home, "main.py"), main.replace(MANUALS_URL, company.whosent.address));
    writeFileSync(join(machine.home, "recipe.py"), blocks(HOW_TO, framework, "python")[0]);
    const env = {
      ...PYTHON_SDK,
      ...(await prepareServer(company, "python")),
      OPENAI_BASE_URL: `${model.url}/v1`,
      OPENAI_API_KEY: "made-up",
      OPENAI_AGENTS_DISABLE_TRACING: "1",
      // The stand-in is also the proxy, and refuses, so that a framework reaches nothing else.
      HTTPS_PROXY: model.url,
      HTTP_PROXY: model.url,
      NO_PROXY: "127.0.0.1",
    };
    const program = machine.run([python("sdk-recipes"), "main.py", "Summarise case 42 [[plan]]"], { env });

    expect(await runWithConsent(program, company, page)).toBe("Case 42 is closed.\n");
    expect(await gradedCalls(company)).toEqual([VERIFIED_READ]);
    expect(await company.summaries("spawn_agent")).toEqual([task]);
    expect(await company.summaries("reply")).toEqual(["Case 42 is closed."]);
    const [[prompt], [call]] = await Promise.all(["prompt", "tool_call"].map((kind) => company.records(kind)));
    expect(call.facts.session).toEqual(prompt.facts.session);
  });
}

for (const language of LANGUAGES) {
  test(`${language} records with an ingest key, and curl sends what a wrong key left`, async ({ machine, server }) => {
    const [written] = blocks(`sdk/${language}/README.md`, "Record with an ingest key", language);
    const code = written.replace(MANUALS_URL, server.address);
    const command = language === "python" ? [PYTHON_WITH_SDKS, "-c", code] : await typescriptCommand(code);
    const asserted = "ada@example.com > triage > billing: refund asserted unknown success";
    await machine.run(command, { env: { ...PYTHON_SDK, KEY: server.key } }).finish();
    expect(await gradedCalls(server)).toEqual([asserted]);

    const failing = machine.run(command, { env: { ...PYTHON_SDK, KEY: "mistyped" } });
    await expect(failing.finish()).rejects.toThrow("UndeliveredError");
    const [resend] = blocks(HOW_TO, "When something fails", "bash");
    await shell(resend.replace(MANUALS_URL, server.address), ROOT, { HOME: machine.home, KEY: server.key });
    expect(await gradedCalls(server)).toEqual([asserted, asserted]);
    expect(machine.kept("queue")).toEqual([]);
  });
}
