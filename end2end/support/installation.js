// The built binary, with a data folder and a port of its own.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

export const BINARY = process.env.WHOSENT_TEST_BINARY ?? join(import.meta.dirname, "../../target/debug/whosent");

export const PYTHON_WITH_SDKS =
  process.env.WHOSENT_TEST_MCP_PYTHON ?? join(import.meta.dirname, "../../target/mcp-python/bin/python");

export class Installation {
  folder = mkdtempSync(join(tmpdir(), "whosent-"));
  /** By account. */
  passwords = {};
  #server;
  #env = { PATH: process.env.PATH, WHOSENT_DATA: this.folder };

  /** Throws unless the command succeeds. */
  run(...words) {
    return execFileSync(BINARY, words, { env: this.#env, encoding: "utf8", maxBuffer: Infinity, stdio: "pipe" }).trim();
  }

  async serve(...words) {
    for await (const line of this.#start("serve", ...words)) {
      this.address = line.split(" is at ")[1];
      return;
    }
    throw new Error("the server did not start");
  }

  /** Serves at the same port again, with those flags. */
  async restart(...words) {
    await this.#stop();
    await this.serve(...words);
  }

  /** Returns the link that makes the first account. */
  async serveForTheFirstTime() {
    for await (const line of this.#start("serve")) {
      this.address ??= line.split(" is at ")[1];
      if (line.includes("/setup/")) return line;
    }
    throw new Error("the server printed no link");
  }

  async demo(records) {
    for await (const line of this.#start("demo", "--records", String(records))) {
      this.address ??= line.split(" is at ")[1];
      const [, name, password] = line.match(/^(\w+) +([0-9a-f]{16}) /) ?? [];
      if (name) this.passwords[name] = password;
      if (name === "admin") return;
    }
    throw new Error("the demo did not start");
  }

  /** Returns the index of each event's record. */
  async send(key, events) {
    const request = { method: "POST", headers: { authorization: `Bearer ${key}` }, body: JSON.stringify(events) };
    const response = await fetch(`${this.address}/v1/events`, request);
    if (!response.ok) throw new Error(await response.text());
    return (await response.json()).receipts.map((receipt) => receipt.index);
  }

  /** Changes one bit of a record's stored summary, behind the server's back. */
  alterSummary(index) {
    const program = `
import sqlite3, sys
with sqlite3.connect(sys.argv[1]) as store:
    row = "idx = ? AND kind = 'tool_call'"
    part = bytearray(store.execute(f"SELECT summary FROM records WHERE {row}", [sys.argv[2]]).fetchone()[0])
    part[-1] ^= 1
    store.execute(f"UPDATE records SET summary = ? WHERE {row}", [part, sys.argv[2]])`;
    this.#python(program, String(index));
  }

  /** Runs a statement on the database, behind the server's back. */
  sql(statement) {
    this.#python("import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])", statement);
  }

  #python(program, argument) {
    const store = join(this.folder, "whosent.db");
    execFileSync(process.env.WHOSENT_TEST_PYTHON ?? "python3", ["-c", program, store, argument]);
  }

  /** Starts a witness for those verifier keys, and returns its own. */
  async witness(logs) {
    for await (const line of this.#start("witness", "--log", ...logs)) {
      this.address ??= line.split(" is at ")[1];
      if (line.startsWith("Its key")) return line.split(" ").at(-1);
    }
    throw new Error("the witness did not start");
  }

  /** Returns a function that takes the records back to how they are now, as an operator could. */
  backUp() {
    const copy = (from, to) =>
      `import sqlite3, sys; sqlite3.connect(sys.argv[${from}]).backup(sqlite3.connect(sys.argv[${to}]))`;
    const backup = join(this.folder, "backup.db");
    this.#python(copy(1, 2), backup);
    return () => {
      this.#python(copy(2, 1), backup);
      // Whoever holds the keys can also make the server forget what it signed.
      const journal = join(this.#env.WHOSENT_DATA, "journal");
      for (const file of readdirSync(journal)) rmSync(join(journal, file));
    };
  }

  /** Takes a backup, restores it in place of the database, and serves that at the same address. */
  async restoreInPlace() {
    const backup = join(this.folder, "copy");
    this.run("backup", "-o", backup);
    await this.#stop();
    for (const file of readdirSync(this.folder).filter((name) => name.startsWith("whosent.db")))
      rmSync(join(this.folder, file));
    this.run("restore", backup);
    await this.serve();
  }

  async #stop() {
    if (this.#server?.kill("SIGKILL")) await once(this.#server, "exit");
  }

  async remove() {
    await this.#stop();
    rmSync(this.folder, { recursive: true });
  }

  #start(...words) {
    this.#server = spawn(BINARY, [...words, "--listen", this.address ? new URL(this.address).host : "127.0.0.1:0"], {
      env: this.#env,
      stdio: ["ignore", "pipe", "inherit"],
    });
    return createInterface({ input: this.#server.stdout });
  }
}
