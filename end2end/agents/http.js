// The little that the rig's own servers share.
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/** A server on a free port of this machine, with its `url` and a way to `stop` it. */
export async function listen(handle) {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(server, { url, stop: () => server.close().closeAllConnections() });
}

export const readBody = buffer;
