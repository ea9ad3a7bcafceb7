// Events and their receipts. The members have their names on the wire, which the manual's page on events explains.

export type MessageKind = "spawn_agent" | "send_message" | "followup_task";
type ToolKind = "tool_call" | "tool_result" | "tool_input";
type TextKind = "prompt" | "reply" | "context" | "reasoning" | "compaction" | "gap";
type OversightKind = "approval" | "override" | "stop";
type BiometricKind = "use_start" | "use_end" | "reference_database" | "match" | "verification";
export type Kind = ToolKind | MessageKind | TextKind | OversightKind | BiometricKind;

export interface Person {
  subject: string;
  issuer?: string;
  name?: string;
  email?: string;
}

/** The members that any event can have. */
export interface Context {
  id?: string;
  caused_by?: string;
  time?: string;
  session?: string;
  call_id?: string;
  about?: readonly Person[];
  model?: string;
}

/** All that an agent can say of an event, beside its kind. */
export interface Members extends Context {
  person?: Person;
  recipient?: string;
  tool?: string;
  resource?: string;
  outcome?: "success" | "error" | "denied" | "timeout" | "cancelled";
  text?: string;
  author?: "agent" | "harness" | "unknown";
  arguments?: unknown;
  result?: unknown;
  transport?: string;
  hole?: Record<string, unknown>;
  approximate?: readonly string[];
}

export interface Event extends Members {
  kind: Kind;
  id: string;
  agents: readonly string[];
}

/** Whosent's proof that it accepted an event. `signature` is the log's, over `header`. */
export interface Receipt {
  id: string;
  index: number;
  duplicate: boolean;
  header: string;
  signature: string;
  warnings: string[];
}

/** An event on its way. A later event can name its `id` as `caused_by` at once. */
export interface Pending {
  readonly id: string;
  /** Waits until the event is recorded. Rejects with the reason if it was given up, or with a `TimeoutError`. */
  receipt(timeoutMs?: number): Promise<Receipt>;
}
