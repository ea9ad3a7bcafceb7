// Authenticates an HTTP or MCP client at the gateway as an agent.
import type { Credential } from "./credentials.js";
import { WhosentError } from "./errors.js";

/** Sends the agent's live token and its session. After a 401 no tool has run, so the request is made once more. */
export function gatewayFetch(url: string, credential: Credential, session: string): typeof fetch {
  const gateway = new URL(`${url}/gateway/`).href;
  return async (input, init) => {
    const request = new Request(input, init);
    // Any other server could use the token in the person's name.
    if (!request.url.startsWith(gateway)) throw new WhosentError(`an agent's token goes only to ${gateway}`);
    const send = (token: string) => {
      const attempt = request.clone();
      attempt.headers.set("authorization", `Bearer ${token}`);
      attempt.headers.set("whosent-session", session);
      // A clone follows its signal only until the original is collected, which a long stream outlasts.
      return fetch(attempt, { signal: init?.signal });
    };
    const token = await credential.token();
    const response = await send(token);
    if (response.status !== 401) return response;
    await response.body?.cancel();
    return send(await credential.token(token));
  };
}
