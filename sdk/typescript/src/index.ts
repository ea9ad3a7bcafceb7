// What agents and tool servers import. An agent starts with `Whosent`, and a tool server with `requireToken`.
export type { Agent, Message } from "./agent.js";
export { type AuthorizeOptions, type Options, Whosent } from "./client.js";
export type { Authorization } from "./consent.js";
export * from "./errors.js";
export type * from "./events.js";
export { type Caller, callerOf, type GuardedRequest, type GuardOptions, requireToken } from "./middleware.js";
export { SecretKey } from "./sealing.js";
