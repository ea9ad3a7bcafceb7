// Stands between a program and Whosent. It passes each request on unchanged, and keeps a copy.
import { request as forward } from "node:http";
import { gunzipSync } from "node:zlib";
import { listen, readBody } from "./http.js";

/** Its `exports` have the `signal`, the `body`, and Whosent's `answer` with its status. */
export async function startTap(whosent) {
  const exports = [];
  const server = await listen(async (request, response) => {
    const body = await readBody(request);
    const { method, headers, url } = request;
    const passOn = async (answer) => {
      const [plain, said] = [headers["content-encoding"] === "gzip" ? gunzipSync(body) : body, await readBody(answer)];
      exports.push({ signal: url.split("/").at(-1), body: plain, answer: `${answer.statusCode} ${said}` });
      response.writeHead(answer.statusCode, answer.headers).end(said);
    };
    forward(whosent + url, { method, headers }, passOn).end(body);
  });
  return Object.assign(server, { exports });
}
