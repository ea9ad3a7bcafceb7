// Compares a system's records with what a run's script did.
import { expect } from "@playwright/test";
import { PERSON } from "./office.js";

const ACTIONS = ["tool_call", "spawn_agent", "send_message", "followup_task"];
const BY_DEPTH = ["main", "A", "B"];
/** Codex has one name for it in its hooks, and another everywhere else. */
const SHELL = /^(Bash|exec_command)$/;

/** `routes` are those by which the records came. */
export function compare(records, run, routes) {
  const wanted = expected(run, routes);
  const of = (...kinds) => records.filter((record) => kinds.includes(record.kind));
  const actions = of(...ACTIONS);
  const said = (record) => record.summary?.text.replace(/ \[\[.*/, "");

  expect.soft(of("prompt").map(said).sort(), "prompts").toEqual([...wanted.prompts].sort());
  expect
    .soft(actions.map((action) => described(action, run, wanted.actions)).sort(), "actions")
    .toEqual([...wanted.actions].sort());
  const agents = new Set(actions.map((action) => action.facts.agents.at(-1)));
  expect.soft(agents.size, `agents ${[...agents]}`).toBe(wanted.agents);

  const oversight = of("approval", "override", "stop").map((record) => record.kind);
  expect.soft(oversight.sort(), "oversight").toEqual(wanted.oversight ?? []);

  const told = of("prompt", "reply", "tool_result", ...ACTIONS);
  expect.soft(distinct(told.map((record) => record.person?.subject)), "persons").toEqual([PERSON]);
  expect.soft(distinct(told.map((record) => record.facts.session)), "sessions").toHaveLength(wanted.sessions);
  expect.soft(of("reply").map(said), "replies").toHaveLength(wanted.replies);
  expect.soft(repeated(of("tool_result").map((result) => result.facts.refs?.[0])), "repeated results").toEqual([]);
  expect
    .soft(
      actions.flatMap((action) => action.facts.contradicts ?? []),
      "contradictions",
    )
    .toEqual(run.disagreement?.(routes) ?? []);

  const throughGateway = routes.includes("gateway") ? actions.filter(isMcp) : [];
  const verified = actions.filter((action) => action.facts.attribution === "verified");
  expect
    .soft(
      verified.map((action) => action.index),
      "verified",
    )
    .toEqual(throughGateway.map((action) => action.index));
  if (wanted.isLinked) {
    const astray = actions.filter((action) => !leadsToPrompt(action, records));
    expect
      .soft(
        astray.map((action) => described(action, run, [])),
        "actions under no prompt",
      )
      .toEqual([]);
  }
}

function expected(run, routes) {
  const gaps = run.lacks.filter((gap) => routes.every((route) => gap.routes.includes(route)));
  const changed = Object.assign({}, ...gaps.map((gap) => gap.changed));
  const wanted = Object.assign({ isLinked: true, sessions: 1 }, run, ...gaps);
  return {
    ...wanted,
    actions: wanted.actions.map((action) => (action in changed ? changed[action] : action)).filter(Boolean),
  };
}

const isMcp = (action) => /(read_record|fail)$/.test(action.facts.tool);

/** As the runs write it. The text is that of the wanted action which it fits. */
function described({ kind, facts, outcome, summary }, run, wanted) {
  const isFramework = run.program === "framework";
  const chain = facts.agents.map((name, depth) => (isFramework ? name : BY_DEPTH[depth])).join(" > ");
  const tool =
    run.program === "codex" && SHELL.test(facts.tool) ? "shell" : facts.tool?.replace(/^mcp__crm(__|\.)/, "");
  const object = isFramework && kind === "spawn_agent" ? facts.recipient : tool;
  const doubt = !isFramework && facts.agents.length > 1 && facts.approximate?.includes("agents") ? "?" : "";
  const start = `${chain}${doubt} | ${kind} ${object} | ${outcome ?? "unknown"}`;
  const content = `${summary?.text} ${facts.resource}`;
  const fits = (action) => action.startsWith(start) && content.includes(action.slice(start.length + " | ".length));
  return wanted.find(fits) ?? `${start} | ${content}`;
}

function leadsToPrompt(record, records, steps = 20) {
  const cause = records.find((other) => other.index === record.facts.refs?.[0]);
  const isPrompt = (one) => one.kind === "prompt" || one.facts.reports === "prompt";
  return cause !== undefined && steps > 0 && (isPrompt(cause) || leadsToPrompt(cause, records, steps - 1));
}

const distinct = (values) => [...new Set(values)];
const repeated = (values) => values.filter((value, at) => values.indexOf(value) !== at);
