// Reads the person and the agents from the claims of a token.
import type { Person } from "./events.js";

interface Actor {
  sub: string;
  act?: Actor;
}

export interface Claims {
  act?: Actor;
  sub_id?: { iss: string; sub: string };
  client_id?: string;
  scope?: string;
  authorisation?: string;
  system?: string;
  record?: number;
}

/** An agent that acts for nobody has no `sub_id`. */
export function personIn({ sub_id }: Claims): Person | undefined {
  return sub_id && { issuer: sub_id.iss, subject: sub_id.sub };
}

/** From the person outward. RFC 8693 nests them the other way round. */
export function agentsIn({ act }: { act?: Actor }): string[] {
  return act ? [...agentsIn(act), act.sub] : [];
}
