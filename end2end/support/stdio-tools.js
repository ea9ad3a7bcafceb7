// The stand-in tool server as a program that speaks over its standard streams.
import { EventEmitter } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
import { answer, toolServer } from "./tools.js";

// A test cannot reach into this process, so it releases `slow_report` by calling `read_record`.
const releases = new EventEmitter();
const server = toolServer(releases, ({ name }) => name === "read_record" && releases.emit("release"));

server.registerTool("read_secret", { description: "Tells what the environment holds, without the values." }, () => {
  const secretLength = process.env.TOOL_SECRET?.length ?? 0;
  const seesWhosent = Object.keys(process.env).some((name) => name.startsWith("WHOSENT_"));
  return answer(JSON.stringify({ secretLength, seesWhosent }));
});

server.registerTool("try_files", { inputSchema: { paths: z.array(z.string()) } }, ({ paths }) => {
  writeFileSync(`${tmpdir()}/scratch`, "");
  const attempt = (path) => {
    try {
      return readFileSync(path.replace("PARENT", process.ppid)) && "read";
    } catch (error) {
      return error.code;
    }
  };
  return answer(paths.map(attempt).join(" "));
});

await server.connect(new StdioServerTransport());
