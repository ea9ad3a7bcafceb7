// Starts each real program with the settings that the manual gives for it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { arch, platform } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";

const HERE = import.meta.dirname;
/** Where `scripts/real-agents` has installed them. */
export const INSTALLED = process.env.WHOSENT_TEST_AGENTS ?? join(HERE, "../../target/agents");
export const CLAUDE = join(INSTALLED, `node_modules/@anthropic-ai/claude-code-${platform()}-${arch()}/claude`);
export const CODEX = join(INSTALLED, "node_modules/.bin/codex");

export const python = (environment) => join(INSTALLED, environment, "bin/python");

/** The stand-in is also the proxy, and refuses, so that a program reaches nothing else. */
export const shutIn = (model) => ({ HTTPS_PROXY: model, HTTP_PROXY: model, NO_PROXY: "127.0.0.1" });

/** `to` has the `model`'s URL, and `telemetry`, `key`, `gateway` and `token` for Whosent. Returns what it printed. */
export function launch(run, machine, to) {
  return { "claude-code": claudeCode, codex, framework }[run.program](run, machine, to);
}

async function claudeCode(run, machine, to) {
  addOwnHook(machine, ".claude/settings.json");
  const env = {
    ...shutIn(to.model),
    ANTHROPIC_BASE_URL: to.model,
    ANTHROPIC_API_KEY: "made-up",
    DISABLE_AUTOUPDATER: "1",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_ENABLE_TELEMETRY: "1",
    CLAUDE_CODE_ENHANCED_TELEMETRY_BETA: "1",
    OTEL_LOGS_EXPORTER: "otlp",
    OTEL_TRACES_EXPORTER: "otlp",
    OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
    OTEL_EXPORTER_OTLP_ENDPOINT: to.telemetry,
    OTEL_EXPORTER_OTLP_HEADERS: `authorization=Bearer%20${to.key}`,
    OTEL_LOG_USER_PROMPTS: "1",
    OTEL_LOG_TOOL_DETAILS: "1",
    OTEL_LOG_TOOL_CONTENT: "1",
  };
  const crm = { type: "http", url: to.gateway, headers: { authorization: `Bearer ${to.token}` } };
  const person = { command: process.execPath, args: [join(HERE, "programs/person.js")] };
  const mcpServers = { ...(to.gateway && { crm }), ...(run.oversight && { person }) };
  const servers = ["--mcp-config", JSON.stringify({ mcpServers })];
  if (run.oversight) servers.push("--permission-prompt-tool", "mcp__person__ask");
  const allowed = ["Bash(echo *)", "Bash(ls *)", "Bash(sleep *)", "Agent", "Read", "Skill", "mcp__crm"];
  const words = ["--permission-mode", "default", ...servers];
  machine.write(
    "home/.claude/skills/greet/SKILL.md",
    "---\nname: greet\ndescription: Greets\n---\nSay !`echo in-skill`\n",
  );
  const ask = (prompt, ...more) =>
    machine.run(CLAUDE, ["-p", prompt, ...more, ...words, "--allowedTools", ...allowed], { env });
  const output = await ask(`${run.prompts[0]} [[start]]`);
  return run.prompts[1] ? output + (await ask(`${run.prompts[1]} [[fork]]`, "--continue", "--fork-session")) : output;
}

async function codex(run, machine, to) {
  addOwnHook(machine, ".codex/hooks.json");
  const crm = `[mcp_servers.crm]
url = "${to.gateway}"
bearer_token_env_var = "CRM_TOKEN"
default_tools_approval_mode = "approve"`;
  const settings = `${run.model ? `model = "${run.model}"` : ""}
model_provider = "stand-in"
check_for_update_on_startup = false
analytics = { enabled = false }
feedback = { enabled = false }
features = { plugins = false, enable_request_compression = false, multi_agent_v2 = ${!run.hasNumberedAgents} }

[model_providers.stand-in]
name = "stand-in"
base_url = "${to.model}/v1"
env_key = "MODEL_KEY"
wire_api = "responses"

[otel]
log_user_prompt = true
exporter = { otlp-http = { endpoint = "${to.telemetry}/v1/logs", protocol = "json", headers = { authorization = "Bearer ${to.key}" } } }

${to.gateway ? crm : ""}
`;
  machine.write("home/.codex/config.toml", settings);
  await trustCodexHooks(machine, to.model);
  const env = { ...withCodex(to.model), MODEL_KEY: "made-up", CRM_TOKEN: to.token };
  return machine.run(CODEX, ["exec", "--skip-git-repo-check", `${run.prompts[0]} [[start]]`], { env });
}

/** An environment in which `codex` is on the path. */
export function withCodex(proxy) {
  return { ...shutIn(proxy), PATH: `${dirname(CODEX)}:${dirname(process.execPath)}:/usr/bin:/bin` };
}

/** Writes what Codex writes when a person trusts the hooks under /hooks. */
export async function trustCodexHooks(machine, proxy) {
  const options = {
    env: { ...machine.env, ...withCodex(proxy) },
    cwd: machine.work,
    stdio: ["pipe", "pipe", "ignore"],
  };
  const server = spawn(CODEX, ["app-server"], options);
  const requests = [
    { id: 1, method: "initialize", params: { clientInfo: { name: "rig", version: "1" } } },
    { method: "initialized" },
    { id: 2, method: "hooks/list", params: {} },
  ];
  server.stdin.write(requests.map((request) => `${JSON.stringify(request)}\n`).join(""));
  for await (const line of createInterface({ input: server.stdout })) {
    const { id, result } = JSON.parse(line);
    if (id !== 2) continue;
    const trust = (hook) => `\n[hooks.state.${JSON.stringify(hook.key)}]\ntrusted_hash = "${hook.currentHash}"\n`;
    appendFileSync(join(machine.home, ".codex/config.toml"), result.data[0].hooks.map(trust).join(""));
    break;
  }
  server.stdin.end();
  await once(server, "exit");
}

/** Puts the rig's hook beside each of Whosent's. */
function addOwnHook(machine, file) {
  const path = join(machine.home, file);
  const settings = JSON.parse(readFileSync(path, "utf8"));
  const hook = { type: "command", command: `sh '${join(HERE, "hook.sh")}' '${machine.folder}'`, timeout: 3 };
  for (const groups of Object.values(settings.hooks)) groups.push({ hooks: [hook] });
  writeFileSync(path, JSON.stringify(settings));
}

function framework(run, machine, to) {
  const authorization = `authorization=Bearer%20${to.key}`;
  const env = {
    ...shutIn(to.model),
    PYTHONDONTWRITEBYTECODE: "1",
    OPENAI_BASE_URL: `${to.model}/v1`,
    OPENAI_API_KEY: "made-up",
    OTEL_EXPORTER_OTLP_PROTOCOL: run.isGrpc ? "grpc" : "http/protobuf",
    OTEL_EXPORTER_OTLP_ENDPOINT: to.telemetry,
    OTEL_EXPORTER_OTLP_HEADERS: authorization,
    TRACELOOP_BASE_URL: to.telemetry,
    TRACELOOP_HEADERS: authorization,
    TRACELOOP_METRICS_ENABLED: "false",
    LANGFUSE_PUBLIC_KEY: "made-up",
    LANGFUSE_SECRET_KEY: "made-up",
    LANGFUSE_BASE_URL: to.model,
  };
  if (run.environment)
    return machine.run(python(run.environment), [join(HERE, "programs", run.file), run.variant], { env });
  // Node finds a program's packages beside it.
  const programs = join(machine.folder, "programs");
  cpSync(join(HERE, "programs"), programs, { recursive: true });
  symlinkSync(join(INSTALLED, "node_modules"), join(programs, "node_modules"));
  return machine.run(process.execPath, [join(programs, run.file)], { env });
}
