// Runs the real Claude Code and Codex under an administrator's managed settings, as a user who wants no hooks.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { BINARY } from "../support/installation.js";
import { CLAUDE, CODEX, shutIn, withCodex } from "./launch.js";
import { Machine } from "./machine.js";
import { startModel } from "./model.js";
import { PERSON, test as base } from "./office.js";

const SMALL_PROGRAM = `${BINARY}-machine`;
const PROMPT = "Tidy the shop [[start]]";
const REPLY = "All is tidy.";
/** The program sees the machine's own `etc` laid over the real one, which stays as it is. */
const OVERLAY = 'mount -t overlay overlay -o "lowerdir=$0:/etc" /etc && exec "$@"';
const withEtc = (folder, ...words) => ["--user", "--map-root-user", "--mount", "sh", "-c", OVERLAY, folder, ...words];

const PRODUCTS = {
  "claude-code": {
    managed: "etc/claude-code/managed-settings.d/whosent.json",
    switchOff: (machine) => machine.write("home/.claude/settings.json", '{"disableAllHooks": true}'),
    words: [CLAUDE, "--bare", "--safe-mode", "-p", PROMPT, "--settings", '{"disableAllHooks": true}'],
    env: (model) => ({
      ...shutIn(model),
      ANTHROPIC_BASE_URL: model,
      ANTHROPIC_API_KEY: "made-up",
      DISABLE_AUTOUPDATER: "1",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    }),
  },
  codex: {
    managed: "etc/codex/requirements.toml",
    switchOff: (machine, model) =>
      machine.write(
        "home/.codex/config.toml",
        `model_provider = "stand-in"
check_for_update_on_startup = false
analytics = { enabled = false }
features = { hooks = false, plugins = false, enable_request_compression = false }
model_providers.stand-in = { name = "stand-in", base_url = "${model}/v1", env_key = "MODEL_KEY", wire_api = "responses" }
`,
      ),
    words: [CODEX, "exec", "--skip-git-repo-check", PROMPT],
    env: (model) => ({ ...withCodex(model), MODEL_KEY: "made-up" }),
  },
};

const test = base.extend({
  machine: async ({}, use) => {
    const machine = new Machine();
    await use(machine);
    machine.remove();
  },
});

for (const [name, product] of Object.entries(PRODUCTS)) {
  test(`managed hooks of ${name} hold against the user's settings`, { tag: "@always" }, async ({ office, machine }) => {
    test.skip(spawnSync("unshare", withEtc(machine.work, "true")).status !== 0, "This machine has no user namespaces.");
    const system = await office.newSystem({ routes: [] });
    const model = await startModel({ start: [{ say: REPLY }] });
    const managed = await machine.run(SMALL_PROGRAM, ["managed", name, system.url, "--program", SMALL_PROGRAM]);
    machine.write(product.managed, managed);
    product.switchOff(machine, model.url);
    const attempt = (words, env) =>
      machine.attempt("unshare", withEtc(join(machine.folder, "etc"), ...words), {
        env: { ...product.env(model.url), ...env },
      });

    const unconnected = await attempt(product.words);
    const connected = await attempt([SMALL_PROGRAM, "connect", system.url], { WHOSENT_TOKEN: system.key });
    const recorded = await attempt(product.words);
    await attempt([SMALL_PROGRAM, "hook", "--flush"]);
    const doctor = await attempt([SMALL_PROGRAM, "doctor"]);
    model.stop();

    expect(unconnected.output).not.toContain(REPLY);
    expect(connected.output).toContain("Your organisation has set the hooks");
    expect(existsSync(join(machine.home, ".codex/hooks.json"))).toBe(false);
    expect(recorded.output).toContain(REPLY);
    const said = (await office.records(system)).filter((record) => ["prompt", "reply"].includes(record.kind));
    expect(said.map((record) => [record.kind, record.person.subject])).toEqual([
      ["prompt", PERSON],
      ["reply", PERSON],
    ]);
    expect(doctor).toEqual({ status: 0, output: expect.stringContaining("This machine is being recorded.") });
  });
}
