// The shop's assistant in Vercel's AI SDK, with its own telemetry.
import { createOpenAI } from "@ai-sdk/openai";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { BatchSpanProcessor, NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { generateText, stepCountIs, tool } from "ai";
import { z } from "zod";

const provider = new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())] });
provider.register();

const model = createOpenAI().chat("stand-in");
const metadata = { userId: "ada@example.com", sessionId: "chat-7" };
const run = (functionId, tools, messages) =>
  generateText({
    model,
    tools,
    messages,
    stopWhen: stepCountIs(9),
    experimental_telemetry: { isEnabled: true, functionId, metadata },
  });
const taking = (shape, execute) => tool({ inputSchema: z.object(shape), execute });

const search_policy = taking({ query: z.string() }, ({ query }) => `On ${query}: within 30 days.`);
const tools = {
  look_up_order: taking({ order: z.number() }, ({ order }) => `Order ${order} is unpaid.`),
  charge_card: taking({ order: z.number() }, () => Promise.reject(new Error("the card has expired"))),
  ask_researcher: taking({ input: z.string() }, async ({ input }) => {
    return (await run("researcher", { search_policy }, [{ role: "user", content: input }])).text;
  }),
  refund: taking({ order: z.number() }, ({ order }) => `Order ${order} is refunded.`),
};

const history = [];
for (const content of ["Why was order 17 not paid? [[first-turn]]", "Refund it then [[second-turn]]"]) {
  history.push({ role: "user", content });
  history.push(...(await run("triage", tools, history)).response.messages);
}
await provider.shutdown();
