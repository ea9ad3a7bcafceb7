// Runs each agent of which Whosent reads only the transcripts against the stand-in model, and imports what it left.
import { expect } from "@playwright/test";
import { BINARY } from "../../support/installation.js";
import { compare } from "../compare.js";
import { Machine } from "../machine.js";
import { startModel } from "../model.js";
import { test } from "../office.js";
import { saveCapture } from "./capture.js";
import { launch } from "./launch.js";
import { RUNS } from "./runs.js";

for (const run of RUNS) {
  test(run.name, { tag: "@on-request" }, async ({ office }) => {
    const [system, machine] = [await office.newSystem(run), new Machine()];
    try {
      const model = await startModel(run.scripts(machine.work));
      const folder = await launch(run, machine, model.url).finally(model.stop);
      if (process.env.WHOSENT_TEST_CAPTURES) saveCapture(run, machine, folder);

      const { files, sessions } = await inspect(machine, folder);
      expect.soft([...new Set(files.map((file) => file.format))], "formats").toEqual([run.program]);
      expect.soft(sessions, "sessions").toHaveLength(run.sessions ?? 1);

      expect.soft(await machine.import(system, [folder])).not.toMatch(/not understood/);
      const records = await office.records(system);
      compare(records, run, run.routes);
      expect.soft(records.filter((record) => record.kind === "other")).toEqual([]);

      await machine.import(system, [folder]);
      expect(await office.records(system)).toEqual(records);
    } finally {
      machine.remove();
    }
  });
}

/** The warnings about the folder's other files are left out, since they would spoil the JSON. */
async function inspect(machine, folder) {
  return JSON.parse(await machine.run("/bin/sh", ["-c", '"$0" inspect --json "$1" 2>/dev/null', BINARY, folder]));
}
