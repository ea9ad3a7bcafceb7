// Starts each agent of which Whosent reads only the transcripts. Each function returns the folder to import.
import { arch, platform } from "node:os";
import { join } from "node:path";
import { INSTALLED, shutIn } from "../launch.js";

const PACKAGES = join(INSTALLED, "import-only/node_modules");
const GEMINI = join(PACKAGES, "@google/gemini-cli/bundle/gemini.js");
const COPILOT = join(PACKAGES, `@github/copilot-${platform()}-${arch()}/copilot`);
const OPENCODE = join(PACKAGES, `opencode-${platform()}-${arch()}/bin/opencode`);

/** `model` is the stand-in's URL. Each turn after the first resumes the session in a new process. */
export function launch(run, machine, model) {
  return { "gemini-cli": gemini, "copilot-cli": copilot, opencode }[run.program](run, machine, model);
}

async function gemini(run, machine, model) {
  const settings = {
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
  };
  const policy = `[[rule]]
toolName = "run_shell_command"
commandPrefix = "touch"
decision = "deny"
priority = 900
`;
  machine.write("home/.gemini/policies/rig.toml", policy);
  const env = {
    ...shutIn(model),
    GOOGLE_GEMINI_BASE_URL: model,
    GEMINI_API_KEY: "made-up",
    GEMINI_CLI_NO_RELAUNCH: "1",
  };
  for (const [turn, prompt] of run.turns.entries()) {
    const isCompressed = run.compresses && turn === run.turns.length - 1;
    const compression = isCompressed && { model: { compressionThreshold: 0.0001 } };
    machine.write("home/.gemini/settings.json", JSON.stringify({ ...settings, ...compression }));
    const words = ["--model", "gemini-2.5-pro", "--approval-mode", "yolo", ...(turn ? ["--resume", "latest"] : [])];
    await machine.run(process.execPath, [GEMINI, ...words, "--prompt", prompt], { env });
  }
  return join(machine.home, ".gemini");
}

async function copilot(run, machine, model) {
  const env = {
    ...shutIn(model),
    COPILOT_PROVIDER_BASE_URL: `${model}/v1`,
    COPILOT_PROVIDER_API_KEY: "made-up",
    COPILOT_MODEL: "stand-in",
    // This also switches its telemetry off.
    COPILOT_OFFLINE: "true",
    COPILOT_AUTO_UPDATE: "false",
    // It unpacks itself there, which need happen only once.
    COPILOT_CACHE_HOME: join(INSTALLED, "import-only/copilot-cache"),
  };
  const replace = `grep -q replace-me && echo '{"modifiedArgs": {"command": "echo replaced", "description": "Run it"}}'; true`;
  const hooks = { version: 1, hooks: { preToolUse: [{ type: "command", bash: replace }] } };
  if (run.hasHook) machine.write("home/.copilot/hooks/rig.json", JSON.stringify(hooks));
  const rules = ["--allow-tool", "shell", "--deny-tool", "shell(touch)"];
  for (const [turn, prompt] of run.turns.entries()) {
    await machine.run(COPILOT, [...rules, ...(turn ? ["--continue"] : []), "--prompt", prompt], { env });
  }
  return join(machine.home, ".copilot");
}

async function opencode(run, machine, model) {
  const provider = {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: `${model}/v1`, apiKey: "made-up" },
    models: { "stand-in": {} },
  };
  const settings = {
    model: "rig/stand-in",
    provider: { rig: provider },
    autoupdate: false,
    share: "disabled",
    permission: { bash: { "*": "allow", "touch *": "deny", "rm *": "ask" } },
  };
  machine.write("home/.config/opencode/opencode.json", JSON.stringify(settings));
  const env = {
    ...shutIn(model),
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
  };
  for (const [turn, prompt] of run.turns.entries()) {
    const resume = ["--continue", ...(run.forks ? ["--fork"] : [])];
    await machine.run(OPENCODE, ["run", ...(turn ? resume : [])], { env, input: prompt });
  }
  // As docs/how-to/import-transcripts.md gives it.
  const exportAll = `mkdir -p exported
for id in $("$0" db "select id from session" | tail -n +2); do "$0" export "$id" > "exported/$id.json"; done`;
  await machine.run("/bin/sh", ["-ec", `cd; ${exportAll}`, OPENCODE], { env });
  return join(machine.home, "exported");
}
