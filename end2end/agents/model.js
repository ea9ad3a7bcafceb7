// A stand-in for the model providers. It answers Anthropic's Messages, OpenAI's Responses and Chat Completions, and
// Google's generateContent from scripts. A marker such as [[nested]] in the newest task picks the script, and the calls
// made since pick the step.
import { randomUUID } from "node:crypto";
import { listen, readBody } from "./http.js";

const MARKER = /\[\[([\w-]+)\]\]/g;
/** For the requests that no script is about, such as one for a session's title. */
const UNSCRIPTED = { say: "Noted." };

const newId = (prefix) => `${prefix}_${randomUUID().replaceAll("-", "").slice(0, 24)}`;

/**
 * A script is a list of steps. A step is `{ say }`, or `{ tool, input, namespace }`, where a text as `input` makes it
 * a custom tool's call, and a function makes the input from the request. It is also the agents' proxy, and refuses every tunnel, so that they reach nothing else.
 */
export async function startModel(scripts) {
  const server = await listen(async (request, response) => {
    const path = new URL(request.url, "http://model").pathname;
    const api = APIS.find((one) => path.endsWith(one.path));
    if (path.endsWith("/count_tokens")) return json(response, { input_tokens: 1 });
    if (!api) return response.writeHead(404).end();
    const body = JSON.parse(await readBody(request));
    const step = (body.tools?.length !== 0 && nextStep(scripts, api.turns(body))) || UNSCRIPTED;
    const input = typeof step.input === "function" ? step.input(JSON.stringify(body)) : step.input;
    const answer = api.answer({ ...step, input }, body.model);
    if (!body.stream && !api.isAlwaysStreamed) return json(response, answer);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of api.stream(answer)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  server.on("connect", (_, socket) => socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n"));
  return server;
}

/** Each turn is `{ told }` with a text that the agent was given, or `{ calls }` with how many the model made. */
function nextStep(scripts, turns) {
  const markerOf = (turn) => [...(turn.told ?? "").matchAll(MARKER)].at(-1)?.[1];
  const start = turns.findLastIndex((turn) => markerOf(turn) in scripts);
  if (start < 0) return undefined;
  const steps = scripts[markerOf(turns[start])];
  const made = turns.slice(start).reduce((sum, turn) => sum + (turn.calls ?? 0), 0);
  return steps[Math.min(made, steps.length - 1)];
}

function json(response, body) {
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function textOf(content) {
  return typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");
}

const MESSAGES = {
  path: "/messages",
  turns: ({ messages }) =>
    messages.map(({ role, content }) =>
      role === "assistant"
        ? { calls: [content].flat().filter((block) => block.type === "tool_use").length }
        : { told: textOf(content) },
    ),
  answer: ({ say, tool, input }, model) => ({
    id: newId("msg"),
    type: "message",
    role: "assistant",
    model,
    content: [tool ? { type: "tool_use", id: newId("toolu"), name: tool, input } : { type: "text", text: say }],
    stop_reason: tool ? "tool_use" : "end_turn",
    usage: { input_tokens: 1, output_tokens: 1 },
  }),
  stream: ({ content: [block], stop_reason, ...message }) => [
    { type: "message_start", message: { ...message, content: [] } },
    {
      type: "content_block_start",
      index: 0,
      content_block: block.input ? { ...block, input: {} } : { ...block, text: "" },
    },
    {
      type: "content_block_delta",
      index: 0,
      delta: block.input
        ? { type: "input_json_delta", partial_json: JSON.stringify(block.input) }
        : { type: "text_delta", text: block.text },
    },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason }, usage: message.usage },
    { type: "message_stop" },
  ],
};

const RESPONSES = {
  path: "/responses",
  turns: ({ input }) =>
    [input].flat().map((item) => {
      if (typeof item === "string") return { told: item };
      if (item.type?.endsWith("_call")) return { calls: 1 };
      const sealed = [item.content ?? []].flat().map((part) => part.encrypted_content ?? "");
      return item.role === "user" || item.type === "agent_message" ? { told: textOf(item.content) + sealed } : {};
    }),
  answer: (step, model) => ({
    id: newId("resp"),
    object: "response",
    created_at: Math.floor(Date.now() / 1000),
    status: "completed",
    model,
    output: [{ id: newId("item"), status: "completed", ...responseItem(step) }],
    usage: {
      input_tokens: 1,
      output_tokens: 1,
      total_tokens: 2,
      input_tokens_details: { cached_tokens: 0 },
      output_tokens_details: { reasoning_tokens: 0 },
    },
  }),
  stream: (response) => [
    { type: "response.created", response: { ...response, status: "in_progress", output: [] } },
    { type: "response.output_item.done", output_index: 0, item: response.output[0] },
    { type: "response.completed", response },
  ],
};

function responseItem({ say, tool, input, namespace }) {
  if (!tool)
    return { type: "message", role: "assistant", content: [{ type: "output_text", text: say, annotations: [] }] };
  const call = { call_id: newId("call"), name: tool, namespace };
  return typeof input === "string"
    ? { type: "custom_tool_call", ...call, input }
    : { type: "function_call", ...call, arguments: JSON.stringify(input) };
}

const CHAT_COMPLETIONS = {
  path: "/chat/completions",
  turns: ({ messages }) =>
    messages.map(({ role, content, tool_calls }) =>
      role === "user" ? { told: textOf(content) } : { calls: tool_calls?.length },
    ),
  answer: ({ say, tool, input }, model) => {
    const call = {
      index: 0,
      id: newId("call"),
      type: "function",
      function: { name: tool, arguments: JSON.stringify(input) },
    };
    const message = { role: "assistant", content: say ?? null, tool_calls: tool && [call] };
    return {
      id: newId("chatcmpl"),
      object: "chat.completion",
      created: Math.floor(Date.now() / 1000),
      model,
      choices: [{ index: 0, message, finish_reason: tool ? "tool_calls" : "stop" }],
      usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 },
    };
  },
  stream: ({ choices: [{ message, ...choice }], ...completion }) => [
    { ...completion, object: "chat.completion.chunk", choices: [{ ...choice, delta: message }] },
  ],
};

const GENERATE_CONTENT = {
  path: ":generateContent",
  // A request for a summary repeats the markers, and offers no tools.
  turns: ({ contents, tools }) =>
    (tools ? contents : []).map(({ role, parts }) =>
      role === "model" ? { calls: parts.filter((part) => part.functionCall).length } : { told: textOf(parts) },
    ),
  answer: ({ say, tool, input }) => ({
    responseId: newId("response"),
    candidates: [
      {
        index: 0,
        content: { role: "model", parts: [tool ? { functionCall: { name: tool, args: input } } : { text: say }] },
        finishReason: "STOP",
      },
    ],
    usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
  }),
};

const STREAM_GENERATE_CONTENT = {
  ...GENERATE_CONTENT,
  path: ":streamGenerateContent",
  isAlwaysStreamed: true,
  stream: (response) => [response],
};

const APIS = [MESSAGES, RESPONSES, CHAT_COMPLETIONS, GENERATE_CONTENT, STREAM_GENERATE_CONTENT];
