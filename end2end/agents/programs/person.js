// A stand-in for the person at Claude Code's permission prompt. It allows one file, and refuses any other.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "person", version: "1.0.0" });
server.registerTool("ask", { inputSchema: z.looseObject({}) }, ({ input }) => {
  const decision = input.file_path.endsWith("wanted.txt")
    ? { behavior: "allow", updatedInput: input }
    : { behavior: "deny", message: "Not that one." };
  return { content: [{ type: "text", text: JSON.stringify(decision) }] };
});
await server.connect(new StdioServerTransport());
