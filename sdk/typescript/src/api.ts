// Requests to Whosent, with each failure sorted into those that may pass and those that will not.
import { setTimeout as sleep } from "node:timers/promises";
import { RefusedError, UnavailableError } from "./errors.js";

/** A refresh whose answer was lost must be repeated within 30 seconds, or Whosent takes its token for stolen. */
const TIMEOUT_MS = 10_000;
const ATTEMPTS = 3;
const FIRST_DELAY_MS = 250;
const MAX_DELAY_MS = 5000;

interface Problem {
  detail?: string;
  error?: string;
  error_description?: string;
}

export class Api {
  readonly url: string;

  constructor(url: string) {
    if (!/^https?:\/\//.test(url)) throw new TypeError("Whosent's URL must start with https:// or http://");
    this.url = url.replace(/\/+$/, "");
  }

  /** For a caller who is waiting: it rides out a short failure, and rejects on a long one. */
  async request<Answer>(path: string, init: RequestInit): Promise<Answer> {
    for (let failures = 0; failures < ATTEMPTS - 1; failures++) {
      try {
        return await this.requestOnce(path, init);
      } catch (error) {
        if (!(error instanceof UnavailableError) || error.retryAfterMs > MAX_DELAY_MS) throw error;
        await sleep(delayAfter(error, failures));
      }
    }
    return this.requestOnce(path, init);
  }

  async requestOnce<Answer>(path: string, init: RequestInit): Promise<Answer> {
    let response: Response;
    let text: string;
    try {
      response = await fetch(this.url + path, { ...init, redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_MS) });
      text = await response.text();
    } catch (error) {
      const cause = error instanceof Error ? (error.cause ?? error) : error;
      throw new UnavailableError(`Whosent cannot be reached at ${this.url}: ${String(cause)}`);
    }
    const { ok, status } = response;
    const body = jsonObject(text);
    if (ok && body) return body as Answer;
    const problem: Problem = body ?? {};
    const detail = problem.detail ?? problem.error_description ?? "the answer is not one of Whosent's";
    if (ok || status >= 500 || status === 408 || status === 429) {
      const seconds = Number(response.headers.get("retry-after")) || 0;
      throw new UnavailableError(`Whosent answered ${status}: ${detail}`, seconds * 1000);
    }
    throw new RefusedError(status, detail, problem.error);
  }
}

export function bearer(token: string): Record<string, string> {
  // Otherwise it would look like an outage, and fetch's own message would repeat the key.
  if (!/^[ -~]+$/.test(token)) throw new TypeError("the key or token holds a character that no header can");
  return { authorization: `Bearer ${token}` };
}

/** Exponential backoff. The jitter keeps many agents from returning at the same moment. */
export function delayAfter(error: UnavailableError, earlierFailures: number): number {
  const ceiling = Math.min(FIRST_DELAY_MS * 2 ** earlierFailures, MAX_DELAY_MS);
  return error.retryAfterMs + (ceiling * (1 + Math.random())) / 2;
}

export function jsonObject(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return value instanceof Object ? value : undefined;
  } catch {
    return undefined;
  }
}
