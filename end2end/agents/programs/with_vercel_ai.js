// Vercel's AI SDK, with its OpenTelemetry integration.
import { createOpenAI } from "@ai-sdk/openai";
import { OpenTelemetry } from "@ai-sdk/otel";
import * as sdk from "ai";
import { converse, WHO } from "./vercel_shop.js";

sdk.registerTelemetry(new OpenTelemetry({ runtimeContext: true }));

await converse(sdk, createOpenAI().chat("stand-in"), (functionId) => ({
  runtimeContext: WHO,
  telemetry: { functionId, includeRuntimeContext: { userId: true, sessionId: true } },
}));
