// A stand-in for a company's identity provider: oidc-provider, with a login page and RFC 8693 token exchange added.
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { SignJWT, createLocalJWKSet, createRemoteJWKSet, decodeJwt, exportJWK, generateKeyPair, jwtVerify } from "jose";
import Engine, { errors, interactionPolicy } from "oidc-provider";

const EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";
const EXCHANGE_PARAMETERS = ["subject_token", "subject_token_type", "resource", "audience", "scope"];
const EMAIL_CLAIMS = ["email", "email_verified"];
const HOUR = 3600;

const LOGIN_PAGE = `<!doctype html>
<html lang="en">
<title>Stand-in identity provider</title>
<link rel="icon" href="data:,">
<form method="post"><label>Login <input name="login" required></label> <button>Continue</button></form>`;

export class Provider {
  /** Claims by subject, which is also what a person types as their login. An address is verified unless they deny it. */
  accounts = new Map();
  /** Of new tokens, in seconds. */
  lifetime = HOUR;
  /** Whether a token exchanged for another issuer's carries that token. */
  staples = false;
  /** Whether an ID token holds the person's claims, which are otherwise at the userinfo endpoint alone. */
  claimsInIdToken = true;
  /** Paths that answer with an error for now, each with its status and body. */
  failures = new Map();
  /** Whether a sign-in that asks for `offline_access` is refused. */
  refusesOffline = false;
  /** Every exchange that an authenticated client asked for, refused ones too. */
  exchanges = [];
  #server = createServer((request, response) =>
    this.#answer(request, response).catch((error) => response.writeHead(500).end(String(error))),
  );
  #store = new Map();
  #trusted = new Map();
  #cookieKey = randomUUID();
  #omitAlg;
  #key;
  #built;

  /** With `omitAlg` the published key names no algorithm, like Entra's. */
  static async start({ clients = [], omitAlg = false } = {}) {
    const provider = new Provider();
    provider.#omitAlg = omitAlg;
    for (const client of clients) provider.addClient(client);
    await provider.rotateKey();
    await once(provider.#server.listen(0, "127.0.0.1"), "listening");
    provider.issuer = `http://127.0.0.1:${provider.#server.address().port}`;
    return provider;
  }

  /** A client without redirect URIs can only exchange tokens. */
  addClient({ id, secret, redirectUris = [] }) {
    const signsIn = redirectUris.length > 0;
    this.#store.set(`Client:${id}`, {
      client_id: id,
      client_secret: secret,
      redirect_uris: redirectUris,
      grant_types: signsIn ? ["authorization_code", "refresh_token", EXCHANGE] : [EXCHANGE],
      response_types: signsIn ? ["code"] : [],
      token_endpoint_auth_method: "client_secret_basic",
    });
  }

  /** Accepts another issuer's tokens in exchanges. */
  trust(issuer, jwksUrl) {
    this.#trusted.set(issuer, createRemoteJWKSet(new URL(jwksUrl), { cooldownDuration: 0 }));
  }

  async rotateKey() {
    const { privateKey } = await generateKeyPair("RS256", { extractable: true });
    this.#key = { ...(await exportJWK(privateKey)), kid: randomUUID(), ...(!this.#omitAlg && { alg: "RS256" }) };
  }

  async jwks() {
    return (await fetch(`${this.issuer}/jwks`)).json();
  }

  /** Adds `iss`, `iat` and `exp` unless the claims name them. A claim that is `undefined` is left out. */
  mint(claims, header = {}) {
    const iat = now();
    return new SignJWT({ iss: this.issuer, iat, exp: iat + this.lifetime, ...claims })
      .setProtectedHeader({ alg: "RS256", kid: this.#key.kid, typ: "JWT", ...header })
      .sign(this.#key);
  }

  async stop() {
    const closed = once(this.#server.close(), "close");
    this.#server.closeAllConnections();
    await closed;
  }

  async #answer(request, response) {
    const url = new URL(request.url, this.issuer);
    if (this.failures.has(url.pathname)) {
      const [status, body] = this.failures.get(url.pathname);
      return response.writeHead(status).end(JSON.stringify(body));
    }
    if (this.refusesOffline && url.searchParams.get("scope")?.includes("offline_access")) {
      const answer = new URLSearchParams({ error: "invalid_scope", state: url.searchParams.get("state") });
      return response.writeHead(303, { location: `${url.searchParams.get("redirect_uri")}?${answer}` }).end();
    }
    const engine = this.#engine();
    if (!request.url.startsWith("/interaction/")) return engine.callback()(request, response);

    const { prompt } = await engine.interactionDetails(request, response);
    if (prompt.name === "consent") return engine.interactionFinished(request, response, { consent: {} });
    const accountId = new URLSearchParams(await text(request)).get("login");
    if (this.accounts.has(accountId)) return engine.interactionFinished(request, response, { login: { accountId } });
    response.writeHead(accountId === null ? 200 : 403, { "content-type": "text/html; charset=utf-8" }).end(LOGIN_PAGE);
  }

  /** An engine's key and claim names are fixed, so a change to either takes a new one. Sessions outlive it. */
  #engine() {
    const names = new Set([...this.accounts.values()].flatMap(Object.keys));
    const profile = [...names].filter((name) => !EMAIL_CLAIMS.includes(name));
    const settings = JSON.stringify([this.#key.kid, profile, this.claimsInIdToken]);
    if (this.#built?.settings !== settings) this.#built = { settings, engine: this.#build(profile) };
    return this.#built.engine;
  }

  #build(profile) {
    const policy = interactionPolicy.base();
    const isGone = ({ oidc }) => !oidc.account;
    policy.get("login").checks.add(new interactionPolicy.Check("no_account", "no account", "login_required", isGone));

    const engine = new Engine(this.issuer, {
      adapter: (model) => adapter(this.#store, model),
      claims: { openid: ["sub"], email: EMAIL_CLAIMS, profile },
      clientAuthMethods: ["client_secret_basic"],
      conformIdTokenClaims: !this.claimsInIdToken,
      // Cookies ignore ports, so two providers on loopback would share a session cookie.
      cookies: { keys: [this.#cookieKey], names: { session: `session_${new URL(this.issuer).port}` } },
      features: { devInteractions: { enabled: false }, resourceIndicators: { enabled: false } },
      findAccount: (_, sub) =>
        this.accounts.has(sub)
          ? { accountId: sub, claims: () => ({ email_verified: true, ...this.accounts.get(sub), sub }) }
          : undefined,
      interactions: { policy },
      jwks: { keys: [this.#key] },
      loadExistingGrant: grantEverything,
      pkce: { required: () => true },
      rotateRefreshToken: true,
      // The stock error page loads a font from elsewhere.
      renderError: (context, error) => (context.body = error),
      responseTypes: ["code"],
      ttl: {
        AccessToken: HOUR,
        Grant: HOUR,
        IdToken: () => this.lifetime,
        Interaction: HOUR,
        RefreshToken: HOUR,
        Session: HOUR,
      },
    });
    engine.registerGrantType(EXCHANGE, (context) => this.#exchange(context), EXCHANGE_PARAMETERS);
    engine.on("server_error", (_, error) => console.error(error));
    return engine;
  }

  async #exchange(context) {
    const { client, params, body } = context.oidc;
    this.exchanges.push({ ...body, client_id: client.clientId });
    if (!params.subject_token || !params.subject_token_type) {
      throw new errors.InvalidRequest("subject_token and subject_token_type are required");
    }
    const aud = params.resource ?? params.audience;
    if (!aud) throw new errors.InvalidTarget("resource or audience is required");

    const subject = await this.#verify(params.subject_token).catch((error) => {
      throw new errors.InvalidRequest(`subject_token is refused: ${error.message}`);
    });
    const iat = now();
    const claims = {
      sub: subject.sub,
      aud,
      iat,
      exp: Math.min(iat + this.lifetime, subject.exp),
      jti: randomUUID(),
      client_id: client.clientId,
      act: { sub: client.clientId, act: subject.act },
      scope: params.scope ?? subject.scope,
      ...(this.staples && subject.iss !== this.issuer && staple(params.subject_token, subject.iss)),
    };
    context.body = {
      access_token: await this.mint(claims, { typ: "at+jwt" }),
      issued_token_type: "urn:ietf:params:oauth:token-type:access_token",
      token_type: "Bearer",
      expires_in: claims.exp - iat,
      scope: claims.scope,
    };
  }

  async #verify(token) {
    const { iss } = decodeJwt(token);
    const keys = iss === this.issuer ? createLocalJWKSet(await this.jwks()) : this.#trusted.get(iss);
    if (!keys) throw new Error("its issuer is not trusted");
    return (await jwtVerify(token, keys, { requiredClaims: ["sub", "exp"] })).payload;
  }
}

const now = () => Math.floor(Date.now() / 1000);

const staple = (prv, pis) => ({ prv, psh: `sha256:${createHash("sha256").update(prv).digest("hex")}`, pis });

async function grantEverything({ oidc }) {
  const grant = new oidc.provider.Grant({ clientId: oidc.client.clientId, accountId: oidc.session.accountId });
  grant.addOIDCScope(oidc.params.scope);
  await grant.save();
  return grant;
}

/** Storage as oidc-provider wants it. It checks expiry itself. */
function adapter(store, model) {
  const key = (id) => `${model}:${id}`;
  const where = (field, value) => [...store].filter(([at, item]) => at.startsWith(key("")) && item[field] === value);
  return {
    find: async (id) => store.get(key(id)),
    findByUid: async (uid) => where("uid", uid)[0]?.[1],
    upsert: async (id, item) => void store.set(key(id), item),
    consume: async (id) => void (store.get(key(id)).consumed = now()),
    destroy: async (id) => void store.delete(key(id)),
    revokeByGrantId: async (id) => where("grantId", id).forEach(([at]) => store.delete(at)),
  };
}
