// What the stand-in model makes each agent do, and what the record must then say.
//
// An action is written `chain | kind tool | outcome | text`, where the text must stand in its summary or resource. The
// command-line agents make up their own names, so theirs are given by depth: main, A and B. Under `lacks` stands how
// the record falls short when it has nothing but those routes, as docs/reference/sources.md tells the user.

const bash = (command, more) => ({ tool: "Bash", input: { command, ...more } });
const agent = (prompt) => ({
  tool: "Agent",
  input: { description: "Help", prompt, subagent_type: "general-purpose", run_in_background: false },
});
const command = (cmd) => ({ tool: "exec_command", input: { cmd } });
const script = (cmd) => ({ tool: "exec", input: `text(await tools.exec_command({ cmd: "${cmd}" }));` });
const spawn = (message) => ({
  tool: "spawn_agent",
  namespace: "collaboration",
  input: { task_name: "reader", message },
});
const WAIT = { tool: "wait_agent", namespace: "collaboration", input: { timeout_ms: 20_000 } };
const PATCH = "*** Begin Patch\n*** Add File: a.txt\n+x\n*** Add File: b.txt\n+y\n*** End Patch";
const DONE = { say: "All done." };
const READ = { say: "I have read it." };

const LOGS_NAME_NO_CAUSE = { routes: ["logs", "gateway"], isLinked: false };
const GATEWAY_SEES_ONLY_ITS_CALLS = {
  routes: ["gateway"],
  prompts: [],
  actions: ["main | tool_call read_record | success", "main | tool_call fail | error"],
  agents: 1,
};

const CLAUDE_CODE = {
  program: "claude-code",
  routes: ["hooks", "import", "logs", "traces"],
  prompts: ["Tidy the shop"],
  lacks: [LOGS_NAME_NO_CAUSE, GATEWAY_SEES_ONLY_ITS_CALLS, { routes: ["traces", "gateway"], replies: 0 }],
};
const CODEX = {
  program: "codex",
  routes: ["hooks", "import", "logs"],
  prompts: ["Tidy the shop"],
  lacks: [LOGS_NAME_NO_CAUSE, GATEWAY_SEES_ONLY_ITS_CALLS, { routes: ["logs", "gateway"], replies: 0 }],
};
const OVERDUE = "main | tool_call Bash | timeout | sleep 5";
const IN_SKILL = "main | tool_call Bash | unknown | echo in-skill";
const ENDS_LATE = "main | tool_call shell | error | exit 3";
const BLOCKED = "main | tool_call shell | denied | block-me";
const REPLACED = "main | tool_call Bash | success | echo replaced";

const COMMAND_LINE = {
  "claude-code-nested": {
    ...CLAUDE_CODE,
    scripts: (work) => ({
      start: [
        bash("echo hello"),
        bash("ls missing"),
        { tool: "Write", input: { file_path: `${work}/out.txt`, content: "x" } },
        agent("Read the notes [[a]]"),
        DONE,
      ],
      a: [{ tool: "Read", input: { file_path: `${work}/notes.txt` } }, agent("Say it aloud [[b]]"), READ],
      b: [bash("echo nine"), { say: "I have said it." }],
    }),
    actions: [
      "main | tool_call Bash | success | echo hello",
      "main | tool_call Bash | error | ls missing",
      "main | tool_call Write | denied",
      "main | spawn_agent Agent | success",
      "main > A | tool_call Read | success | notes.txt",
      "main > A | spawn_agent Agent | success",
      "main > A > B | tool_call Bash | success | echo nine",
    ],
    agents: 3,
    replies: 3,
  },
  "claude-code-endings": {
    ...CLAUDE_CODE,
    scripts: (work) => ({
      start: [
        bash("echo replace-me"),
        bash("echo block-me"),
        { tool: "Read", input: { file_path: `${work}/missing.txt` } },
        // It comes last, since its end brings the second reply only if the turn is over by then.
        bash("sleep 5", { timeout: 1000 }),
        DONE,
      ],
    }),
    actions: [OVERDUE, REPLACED, "main | tool_call Bash | denied", "main | tool_call Read | error | missing.txt"],
    agents: 1,
    // Traces call the command that outlasted its time a success, and have the arguments that the model asked for.
    lacks: [
      ...CLAUDE_CODE.lacks,
      { routes: ["logs", "traces"], changed: { [OVERDUE]: "main | tool_call Bash | success | sleep 5" } },
      { routes: ["logs"], changed: { [OVERDUE]: "main | tool_call Bash | unknown | sleep 5" } },
      { routes: ["traces"], changed: { [REPLACED]: "main | tool_call Bash | success | echo replace-me" } },
    ],
    disagreement: (routes) =>
      routes.includes("traces") && routes.some((route) => /hooks|import/.test(route)) ? ["outcome"] : [],
    replies: 2,
  },
  "claude-code-oversight": {
    ...CLAUDE_CODE,
    scripts: (work) => ({
      start: [
        { tool: "Write", input: { file_path: `${work}/wanted.txt`, content: "x" } },
        { tool: "Write", input: { file_path: `${work}/other.txt`, content: "x" } },
        DONE,
      ],
    }),
    actions: ["main | tool_call Write | success | wanted.txt", "main | tool_call Write | denied"],
    oversight: ["approval", "override"],
    agents: 1,
    replies: 1,
  },
  "claude-code-background": {
    ...CLAUDE_CODE,
    scripts: () => ({
      start: [{ tool: "Agent", input: { description: "Help", prompt: "Say it aloud [[a]]" } }, DONE],
      a: [bash("sleep 1"), bash("ls missing"), READ],
    }),
    actions: [
      "main | spawn_agent Agent | success",
      "main > A | tool_call Bash | success | sleep 1",
      "main > A | tool_call Bash | error | ls missing",
    ],
    agents: 2,
    // The notice that the sub-agent has ended is answered too, and is no prompt.
    replies: 3,
  },
  "claude-code-fork": {
    ...CLAUDE_CODE,
    prompts: ["Tidy the shop", "Now greet the customer"],
    scripts: () => ({
      start: [bash("echo hello"), DONE],
      fork: [{ tool: "Skill", input: { skill: "greet" } }, { say: "Good morning." }],
    }),
    actions: ["main | tool_call Bash | success | echo hello", "main | tool_call Skill | success", IN_SKILL],
    agents: 1,
    replies: 2,
    sessions: 2,
    lacks: [...CLAUDE_CODE.lacks, { routes: ["import", "logs", "traces"], changed: { [IN_SKILL]: null } }],
  },
  "claude-code-gateway": {
    ...CLAUDE_CODE,
    routes: [...CLAUDE_CODE.routes, "gateway"],
    scripts: () => ({
      start: [{ tool: "mcp__crm__read_record", input: { id: "41" } }, agent("Try the other tool [[a]]"), DONE],
      a: [{ tool: "mcp__crm__fail", input: {} }, READ],
    }),
    actions: [
      "main | tool_call read_record | success",
      "main | spawn_agent Agent | success",
      "main > A | tool_call fail | error",
    ],
    agents: 2,
    replies: 2,
  },
  codex: {
    ...CODEX,
    model: "gpt-5.5",
    scripts: () => ({
      start: [
        command("echo hello"),
        command("ls missing"),
        { tool: "apply_patch", input: PATCH },
        spawn("Read the notes [[a]]"),
        WAIT,
        DONE,
      ],
      a: [command("cat notes.txt"), READ],
    }),
    actions: [
      "main | tool_call shell | success | echo hello",
      "main | tool_call shell | error | ls missing",
      "main | tool_call apply_patch | denied | b.txt",
      "main | spawn_agent spawn_agent | success",
      "main | tool_call wait_agent | success",
      "main > A | tool_call shell | success | cat notes.txt",
    ],
    agents: 2,
    replies: 2,
  },
  "codex-numbered-agents": {
    ...CODEX,
    model: "gpt-5.5",
    hasNumberedAgents: true,
    scripts: () => ({
      start: [
        { tool: "spawn_agent", namespace: "multi_agent_v1", input: { message: "Read the notes [[a]]" } },
        {
          tool: "wait_agent",
          namespace: "multi_agent_v1",
          input: (request) => ({ targets: [request.match(/agent_id\\":\\"([\w-]+)/)[1]] }),
        },
        DONE,
      ],
      a: [command("cat notes.txt"), READ],
    }),
    actions: [
      "main | spawn_agent spawn_agent | success",
      "main | tool_call wait_agent | success",
      "main > A | tool_call shell | success | cat notes.txt",
    ],
    agents: 2,
    replies: 2,
  },
  "codex-endings": {
    ...CODEX,
    model: "gpt-5.5",
    scripts: () => ({
      start: [
        { tool: "exec_command", input: { cmd: "sleep 1; exit 3", yield_time_ms: 250 } },
        command("sleep 2"),
        {
          tool: "exec_command",
          input: { cmd: "touch x", sandbox_permissions: "require_escalated", justification: "Please" },
        },
        command("echo block-me"),
        command("echo replace-me"),
        DONE,
      ],
    }),
    actions: [
      ENDS_LATE,
      "main | tool_call shell | success | sleep 2",
      "main | tool_call shell | denied | touch x",
      BLOCKED,
      "main | tool_call shell | success | echo replaced",
    ],
    agents: 1,
    replies: 1,
    lacks: [
      ...CODEX.lacks,
      { routes: ["logs"], changed: { [BLOCKED]: null, [ENDS_LATE]: "main | tool_call shell | unknown | exit 3" } },
    ],
  },
  "codex-scripts": {
    ...CODEX,
    scripts: () => ({
      start: [script("echo hello"), script("ls missing"), spawn("Read the notes [[a]]"), WAIT, DONE],
      a: [script("cat notes.txt"), READ],
    }),
    actions: [
      "main | tool_call shell | success | echo hello",
      "main | tool_call shell | error | ls missing",
      "main | spawn_agent spawn_agent | success",
      "main | tool_call wait_agent | success",
      "main > A | tool_call shell | success | cat notes.txt",
    ],
    agents: 2,
    replies: 2,
  },
  "codex-gateway": {
    ...CODEX,
    model: "gpt-5.5",
    routes: [...CODEX.routes, "gateway"],
    scripts: () => ({
      start: [
        { tool: "read_record", namespace: "mcp__crm", input: { id: "41" } },
        spawn("Try the other [[a]]"),
        WAIT,
        DONE,
      ],
      a: [{ tool: "fail", namespace: "mcp__crm", input: {} }, READ],
    }),
    actions: [
      "main | tool_call read_record | success",
      "main | spawn_agent spawn_agent | success",
      "main | tool_call wait_agent | success",
      "main > A | tool_call fail | error",
    ],
    agents: 2,
    replies: 2,
  },
};

function framework(environment, file, variant, more) {
  const order = { order: 17 };
  const handsOff = file.includes("openai_agents");
  return {
    ...{ program: "framework", environment, file, variant, routes: ["traces"], lacks: [], ...more },
    scripts: () => ({
      "first-turn": [
        { tool: "look_up_order", input: order },
        { tool: "charge_card", input: order },
        { tool: "ask_researcher", input: { input: "Find the refund policy [[research]]" } },
        { say: "The card has expired." },
      ],
      research: [{ tool: "search_policy", input: { query: "refunds" } }, { say: "Within 30 days." }],
      "second-turn": [
        ...(handsOff ? [{ tool: "transfer_to_billing", input: {} }] : []),
        { tool: "refund", input: order },
        { say: "Refunded." },
      ],
    }),
    prompts: ["Why was order 17 not paid?", "Refund it then"],
    actions: [
      "triage | tool_call look_up_order | success",
      "triage | tool_call charge_card | error",
      "triage | tool_call ask_researcher | success",
      "triage | spawn_agent researcher | success | refund policy",
      "triage > researcher | tool_call search_policy | success | refunds",
      ...(handsOff ? ["triage | spawn_agent billing | success"] : []),
      `${handsOff ? "triage > billing" : "triage"} | tool_call refund | success`,
    ],
    agents: handsOff ? 3 : 2,
    replies: 3,
  };
}

const FRAMEWORKS = {
  "openai-agents-openinference": framework("openai-agents", "with_openai_agents.py", "openinference"),
  "openai-agents-openllmetry": framework("openllmetry", "with_openai_agents.py", "openllmetry"),
  "langgraph-openinference": framework("langgraph", "with_langgraph.py", "openinference"),
  "langgraph-langfuse": framework("langgraph", "with_langgraph.py", "langfuse"),
  "langgraph-openllmetry": framework("openllmetry", "with_langgraph.py", "openllmetry"),
  "pydantic-ai": framework("pydantic-ai", "with_pydantic_ai.py", "together"),
  "pydantic-ai-two-processes": framework("pydantic-ai", "with_pydantic_ai.py", "apart"),
  // The tap speaks no gRPC, so this one goes straight to Whosent and leaves no capture.
  "pydantic-ai-grpc": framework("pydantic-ai", "with_pydantic_ai.py", "together", { isGrpc: true, routes: [] }),
  "vercel-ai": framework(undefined, "with_vercel_ai.js"),
  "vercel-ai-6": framework(undefined, "with_vercel_ai_6.js"),
};

export const RUNS = Object.entries({ ...COMMAND_LINE, ...FRAMEWORKS }).map(([name, run]) => ({ name, ...run }));
