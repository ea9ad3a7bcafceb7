// Stands between a program and Whosent. It passes each request on unchanged, and keeps a copy.
import { request as forward } from "node:http";
import { gunzipSync } from "node:zlib";
import { listen, readBody } from "./http.js";

/** Its `exports` have the `signal`, the `body`, and the `status` with which Whosent answered. */
export async function startTap(whosent) {
  const exports = [];
  const server = await listen(async (request, response) => {
    const body = await readBody(request);
    const { method, headers, url } = request;
    const passOn = (answer) => {
      const plain = headers["content-encoding"] === "gzip" ? gunzipSync(body) : body;
      exports.push({ signal: url.split("/").at(-1), body: plain, status: answer.statusCode });
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    };
    forward(whosent + url, { method, headers }, passOn).end(body);
  });
  return Object.assign(server, { exports });
}
