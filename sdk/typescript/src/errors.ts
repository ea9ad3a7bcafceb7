// The errors of this package, by what the caller can do about them.

/** The base of all the others. */
export class WhosentError extends Error {
  override name = "WhosentError";
}

/** Whosent is unreachable, busy or failing. The same request may work later. */
export class UnavailableError extends WhosentError {
  override name = "UnavailableError";

  constructor(
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

/** Whosent refused a request, and would refuse it again. */
export class RefusedError extends WhosentError {
  override name = "RefusedError";

  constructor(
    readonly status: number,
    readonly detail: string,
    readonly code?: string,
  ) {
    super(`Whosent answered ${status}: ${detail}`);
  }
}

/** The agent got no token. `code` is OAuth's word for the cause, such as `invalid_scope`. */
export class CredentialError extends WhosentError {
  override name = "CredentialError";

  constructor(
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

/** Too many events are waiting, so this one was not taken. */
export class QueueFullError extends WhosentError {
  override name = "QueueFullError";
}

/** Some events have no receipt: `failed` were given up, and `waiting` are still queued. */
export class UndeliveredError extends WhosentError {
  override name = "UndeliveredError";

  constructor(
    readonly failed: number,
    readonly waiting: number,
    readonly causes: readonly unknown[],
  ) {
    const cause = causes.length > 0 ? ` (${String(causes[0])})` : "";
    super(`events without a receipt: ${failed} failed, ${waiting} waiting${cause}`);
  }
}
