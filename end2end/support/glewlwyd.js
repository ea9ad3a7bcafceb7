// A real OpenID provider: Debian's Glewlwyd, with a database and a port of its own.
import { execFileSync, spawn } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, request } from "@playwright/test";

const PROGRAM = "/usr/bin/glewlwyd";
const MODULES = "/usr/lib/glewlwyd";
const SCHEMA = "/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3";
/** The account that Glewlwyd's schema makes, as its manual gives it. */
const ADMIN = { username: "admin", password: "password" };
const PASSWORD = "a password for the test";
const CLIENT = "whosent";
const SESSION_COOKIE = "GLEWLWYD2_OIDC_SID";

/** Stands in for Glewlwyd's login page: it sends a browser that has logged in back, as that page's button does. */
const LOGIN_PAGE = `<!doctype html><link rel="icon" href="data:,">
<script>location.replace(new URLSearchParams(location.search).get("callback_url") + "&g_continue")</script>`;

export class Glewlwyd {
  static isInstalled = existsSync(PROGRAM);
  secret = "a-secret-for-the-test";
  #folder = mkdtempSync(join(tmpdir(), "glewlwyd-"));
  #process;
  #admin;
  #api;

  /** `whosent` is the address of the one client, which knows this provider as `corp`. */
  static async start(whosent) {
    const provider = new Glewlwyd();
    await provider.#launch();
    await provider.#configure(whosent);
    return provider;
  }

  addUser = (username, properties) => this.#send("POST", "user/", user(username, properties));
  changeUser = (username, properties) => this.#send("PUT", `user/${username}`, user(username, properties));
  deleteUser = (username) => this.#send("DELETE", `user/${username}`);

  /** Gives the page's browser a session, by the calls that Glewlwyd's login page makes. */
  async logIn(page, username) {
    const answers = [
      await page.request.post(`${this.#api}/auth/`, { data: { username, password: PASSWORD } }),
      await page.request.put(`${this.#api}/auth/grant/${CLIENT}`, { data: { scope: "openid" } }),
    ];
    for (const answer of answers) await expect(answer).toBeOK();
  }

  /** Ends the session of the page's browser, of which Glewlwyd then tells its client. */
  async logOut(page) {
    const sid = (await page.context().cookies()).find(({ name }) => name === SESSION_COOKIE).value;
    await expect(await page.request.delete(`${this.issuer}/session/${sid}`)).toBeOK();
  }

  async stop() {
    await this.#admin?.dispose();
    if (this.#process.kill("SIGKILL")) await once(this.#process, "exit");
    rmSync(this.#folder, { recursive: true });
  }

  async #launch() {
    const port = await freePort();
    const database = join(this.#folder, "glewlwyd.db");
    const program = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(open(sys.argv[2]).read())";
    execFileSync(process.env.WHOSENT_TEST_PYTHON ?? "python3", ["-c", program, database, SCHEMA]);
    const pages = join(this.#folder, "pages");
    mkdirSync(pages);
    writeFileSync(join(pages, "login.html"), LOGIN_PAGE);
    const settings = join(this.#folder, "glewlwyd.conf");
    writeFileSync(
      settings,
      `port=${port}
      bind_address="127.0.0.1"
      external_url="http://127.0.0.1:${port}"
      api_prefix="api"
      login_url="login.html"
      static_files_path="${pages}/"
      static_files_mime_types=({extension=".html" mime_type="text/html"})
      log_mode="console"
      log_level="ERROR"
      cookie_secure=0
      hash_algorithm="SHA512"
      user_module_path="${MODULES}/user"
      client_module_path="${MODULES}/client"
      user_auth_scheme_module_path="${MODULES}/scheme"
      plugin_module_path="${MODULES}/plugin"
      database={type="sqlite3" path="${database}"}`,
    );
    this.#process = spawn(PROGRAM, ["--config-file", settings], { env: {}, stdio: ["ignore", "inherit", "inherit"] });
    this.#api = `http://127.0.0.1:${port}/api`;
    this.issuer = `${this.#api}/oidc`;
    this.#admin = await request.newContext();
    await expect(() => this.#send("POST", "auth/", ADMIN)).toPass();
  }

  async #configure(whosent) {
    const stored = { read: true, write: true };
    await this.#addProperties("user", { groups: { ...stored, multiple: true }, verified: stored });
    const pem = { format: "pem" };
    const { privateKey, publicKey } = generateKeyPairSync("rsa", {
      modulusLength: 2048,
      publicKeyEncoding: { ...pem, type: "spki" },
      privateKeyEncoding: { ...pem, type: "pkcs8" },
    });
    const parameters = {
      iss: this.issuer,
      "jwt-type": "rsa",
      "jwt-key-size": "256",
      key: privateKey,
      cert: publicKey,
      "jwks-show": true,
      "access-token-duration": 3600,
      "auth-type-code-enabled": true,
      "auth-type-refresh-enabled": true,
      "refresh-token-one-use": "always",
      "pkce-allowed": true,
      "subject-type": "public",
      "name-claim": "mandatory",
      "email-claim": "mandatory",
      "allowed-scope": ["openid"],
      claims: [
        { name: "groups", "user-property": "groups", type: "string", mandatory: true },
        {
          name: "email_verified",
          "user-property": "verified",
          type: "boolean",
          "boolean-value-true": "yes",
          "boolean-value-false": "no",
          mandatory: true,
        },
      ],
      "session-management-allowed": true,
      "session-cookie-name": SESSION_COOKIE,
      "session-cookie-expiration": 3600,
      "back-channel-logout-allowed": true,
    };
    await this.#send("POST", "mod/plugin/", { module: "oidc", name: "oidc", display_name: "OIDC", parameters });
    await this.#send("POST", "client/", {
      client_id: CLIENT,
      name: "Whosent",
      confidential: true,
      client_secret: this.secret,
      token_endpoint_auth_method: ["client_secret_basic"],
      authorization_type: ["code", "refresh_token"],
      redirect_uri: [`${whosent}/auth/corp/callback`],
      backchannel_logout_uri: `${whosent}/auth/corp/logout`,
      backchannel_logout_session_required: "1",
      scope: [],
    });
  }

  async #addProperties(kind, properties) {
    const path = `mod/${kind}/database`;
    const backend = await (await this.#send("GET", path)).json();
    Object.assign(backend.parameters["data-format"], properties);
    await this.#send("PUT", path, backend);
    await this.#send("PUT", `${path}/reset`);
  }

  async #send(method, path, data) {
    const answer = await this.#admin.fetch(`${this.#api}/${path}`, { method, data });
    await expect(answer).toBeOK();
    return answer;
  }
}

function user(username, properties) {
  const email = `${username}@corp.example`;
  return { username, name: username, email, verified: "yes", password: PASSWORD, scope: ["openid"], ...properties };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
