// Version 6 of Vercel's AI SDK, which has spans of its own kind.
import * as sdk from "ai-6";
import { createOpenAI } from "ai-6-openai";
import { converse, WHO } from "./vercel_shop.js";

await converse(sdk, createOpenAI().chat("stand-in"), (functionId) => ({
  experimental_telemetry: { isEnabled: true, functionId, metadata: WHO },
}));
