// What the stand-in model makes each agent do, and what the record must then say. ../runs.js explains the notation.

const shell = (tool, always) => (command, more) => ({ tool, input: { command, ...always, ...more } });
const gemini = shell("run_shell_command");
const copilot = shell("bash", { description: "Run it" });
const opencode = shell("bash");
const copilotAgent = (type, prompt, mode) => ({
  tool: "task",
  input: { agent_type: type, name: "helper", description: "Help", prompt, mode },
});
const toStartedAgent = (tool, input) => ({
  tool,
  input: (request) => ({ agent_id: request.match(/agent_id: ([\da-f-]{36})/)[1], ...input }),
});
const DONE = { say: "All done." };
const READ = { say: "I have read it." };
const SAID = { say: "I have said it." };
const GREETED = { say: "Good morning." };
const TIDY = "Tidy the shop [[start]]";
const GREET = "Now greet the customer [[again]]";

const SCENARIOS = {
  "gemini-cli": {
    program: "gemini-cli",
    turns: [TIDY, GREET],
    scripts: () => ({
      start: [
        gemini("echo hello"),
        gemini("ls missing"),
        gemini("touch x"),
        gemini("sleep 1", { is_background: true }),
        { tool: "invoke_agent", input: { agent_name: "generalist", prompt: "Read the notes [[a]]" } },
        DONE,
      ],
      a: [
        { tool: "read_file", input: { file_path: "notes.txt" } },
        { tool: "complete_task", input: { result: { response: READ.say } } },
      ],
      again: [gemini("echo welcome"), GREETED],
    }),
    actions: [
      "main | tool_call run_shell_command | success | echo hello",
      "main | tool_call run_shell_command | error | ls missing",
      "main | tool_call run_shell_command | denied | touch x",
      "main | tool_call run_shell_command | unknown | sleep 1",
      "main | spawn_agent invoke_agent | success",
      "main > A | tool_call read_file | success | notes.txt",
      "main > A | tool_call complete_task | success",
      "main | tool_call run_shell_command | success | echo welcome",
    ],
    agents: 2,
    replies: 2,
  },
  // The compression before the third turn writes the second once more, under new ids.
  "gemini-cli-compressed": {
    program: "gemini-cli",
    compresses: true,
    turns: [TIDY, GREET, GREET],
    scripts: () => ({ start: [gemini("seq 900"), DONE], again: [gemini("echo welcome"), GREETED] }),
    actions: [
      "main | tool_call run_shell_command | success | seq 900",
      "main | tool_call run_shell_command | success | echo welcome",
      "main | tool_call run_shell_command | success | echo welcome",
    ],
    agents: 1,
    replies: 3,
  },
  "copilot-cli": {
    program: "copilot-cli",
    turns: [TIDY, GREET],
    scripts: (work) => ({
      start: [
        copilot("echo hello"),
        copilot("ls missing"),
        copilot("touch x"),
        { tool: "create", input: { path: `${work}/out.txt`, file_text: "x" } },
        copilotAgent("general-purpose", "Read the notes [[a]]", "sync"),
        DONE,
      ],
      a: [
        { tool: "view", input: { path: `${work}/notes.txt` } },
        copilotAgent("task", "Say it aloud [[b]]", "sync"),
        READ,
      ],
      b: [copilot("echo nine"), SAID],
      again: [copilot("echo welcome"), GREETED],
    }),
    actions: [
      "main | tool_call bash | success | echo hello",
      "main | tool_call bash | error | ls missing",
      "main | tool_call bash | denied | touch x",
      "main | tool_call create | denied | out.txt",
      "main | spawn_agent task | success",
      "main > A | tool_call view | success | notes.txt",
      "main > A | spawn_agent task | success",
      "main > A > B | tool_call bash | success | echo nine",
      "main | tool_call bash | success | echo welcome",
    ],
    agents: 3,
    replies: 4,
  },
  "copilot-cli-background": {
    program: "copilot-cli",
    hasHook: true,
    turns: [TIDY],
    scripts: () => ({
      start: [
        copilot("echo replace-me"),
        copilotAgent("general-purpose", "Read the notes [[a]]", "background"),
        toStartedAgent("read_agent", { wait: true }),
        toStartedAgent("write_agent", { message: "Say it [[b]]" }),
        toStartedAgent("read_agent", { wait: true }),
        // These come last, since the stand-in would count the call that Copilot CLI adds when the first ends as a step.
        copilot("sleep 2; exit 3", { mode: "async", shellId: "late" }),
        copilot("sleep 4"),
        DONE,
      ],
      a: [copilot("cat notes.txt"), READ],
      b: [copilot("echo nine"), SAID],
    }),
    actions: [
      // The transcript does not show what the hook put in this command's place.
      "main | tool_call bash | success | echo replace-me",
      "main | tool_call bash | error | exit 3",
      "main | spawn_agent task | success",
      "main > A | tool_call bash | success | cat notes.txt",
      "main | tool_call read_agent | success",
      "main | send_message write_agent | success",
      "main | tool_call read_agent | success",
      "main | tool_call bash | success | sleep 4",
      "main > A | tool_call bash | success | echo nine",
    ],
    agents: 2,
    replies: 3,
  },
  opencode: {
    program: "opencode",
    turns: [TIDY, GREET],
    scripts: (work) => ({
      start: [
        opencode("echo hello"),
        opencode("ls missing"),
        opencode("touch x"),
        opencode("sleep 5", { timeout: 300 }),
        { tool: "task", input: { subagent_type: "general", description: "Help", prompt: "Read the notes [[a]]" } },
        DONE,
      ],
      a: [{ tool: "read", input: { filePath: `${work}/notes.txt` } }, READ],
      // Nobody is there to allow the second, and its refusal ends the turn.
      again: [opencode("echo welcome"), opencode("rm notes.txt")],
    }),
    actions: [
      "main | tool_call bash | success | echo hello",
      "main | tool_call bash | error | ls missing",
      "main | tool_call bash | denied | touch x",
      "main | tool_call bash | timeout | sleep 5",
      "main | spawn_agent task | success",
      "main > A | tool_call read | success | notes.txt",
      "main | tool_call bash | success | echo welcome",
      "main | tool_call bash | denied | rm notes.txt",
    ],
    agents: 2,
    replies: 2,
  },
  "opencode-fork": {
    program: "opencode",
    forks: true,
    turns: [TIDY, GREET],
    scripts: () => ({ start: [opencode("echo hello"), DONE], again: [opencode("echo welcome"), GREETED] }),
    actions: ["main | tool_call bash | success | echo hello", "main | tool_call bash | success | echo welcome"],
    agents: 1,
    replies: 2,
    sessions: 2,
  },
};

export const RUNS = Object.entries(SCENARIOS).map(([name, run]) => ({
  name,
  routes: ["import"],
  lacks: [],
  prompts: run.turns.map((turn) => turn.replace(/ \[\[.*/, "")),
  ...run,
}));
