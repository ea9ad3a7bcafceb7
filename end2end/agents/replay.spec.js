// Sends what the real programs sent once more: each route alone, and each pair of routes in both orders.
import { join } from "node:path";
import { expect } from "@playwright/test";
import { CAPTURES, filesUnder, readLines } from "./capture.js";
import { compare } from "./compare.js";
import { Machine } from "./machine.js";
import { test } from "./office.js";
import { exportAll, replay } from "./replay.js";
import { RUNS } from "./runs.js";

for (const run of RUNS) {
  for (const first of run.routes) {
    const others = run.routes.filter((route) => route !== first);
    // The runs without the gateway have the other pairs.
    const seconds = run.routes.includes("gateway") && first !== "gateway" ? ["gateway"] : others;

    test(`${run.name}: ${first} alone`, async ({ office }) => {
      const system = await office.newSystem(run);
      await replay(run, first, system);
      const records = await office.records(system);
      compare(records, run, [first]);
      // A call that passes the gateway again is made again, and a hook's event has the time at which it runs.
      if (first === "gateway" || first === "hooks") return;
      await replay(run, first, system);
      expect(await office.records(system)).toEqual(records);
    });

    for (const second of seconds) {
      test(`${run.name}: ${first}, then ${second}`, async ({ office }) => {
        const system = await office.newSystem(run);
        await replay(run, first, system);
        await replay(run, second, system);
        compare(await office.records(system), run, [first, second]);
      });
    }
  }

  for (const signal of run.routes.filter((route) => route === "logs" || route === "traces")) {
    test(`${run.name}: ${signal}, the last batch first`, async ({ office }) => {
      const system = await office.newSystem(run);
      await exportAll(readLines(join(CAPTURES, run.name, `${signal}.jsonl`)).reverse(), signal, system);
      compare(await office.records(system), run, [signal]);
    });
  }

  if (run.routes.includes("import") && (run.agents > 1 || run.sessions > 1)) {
    for (const order of ["oldest", "newest"]) {
      test(`${run.name}: import, one file at a time, the ${order} first`, async ({ office }) => {
        const [system, machine] = [await office.newSystem(run), new Machine()];
        const files = filesUnder(join(CAPTURES, run.name, "home")).filter((file) => file.endsWith(".jsonl"));
        files.sort();
        for (const file of order === "oldest" ? files : files.reverse()) await machine.import(system, [file]);
        machine.remove();
        // A sub-agent's trail ends at its task, which its own file has.
        compare(await office.records(system), { ...run, isLinked: false }, ["import"]);
      });
    }
  }
}
