// The shop's assistant, for either version of Vercel's AI SDK. `telemetryOf` gives the options that trace an agent.
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { BatchSpanProcessor, NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { z } from "zod";

export const WHO = { userId: "ada@example.com", sessionId: "chat-7" };

const provider = new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())] });
provider.register();

export async function converse({ generateText, stepCountIs, tool }, model, telemetryOf) {
  const run = (agent, tools, messages) =>
    generateText({ model, tools, messages, stopWhen: stepCountIs(9), ...telemetryOf(agent) });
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
}
