// Seals a message to one agent with HPKE (RFC 9180). In its auth mode, the recipient learns which key sealed it.
import { createPrivateKey, createPublicKey, randomBytes } from "node:crypto";
import { Chacha20Poly1305 } from "@hpke/chacha20poly1305";
import { CipherSuite, DhkemX25519HkdfSha256, HkdfSha256 } from "@hpke/core";

const SUITE = new CipherSuite({
  kem: new DhkemX25519HkdfSha256(),
  kdf: new HkdfSha256(),
  aead: new Chacha20Poly1305(),
});
const INFO = new TextEncoder().encode("whosent-message/v1");
const KEY_BYTES = 32;
/** Node imports a bare X25519 key only inside PKCS #8 (RFC 8410). */
const PKCS8_PREFIX = Buffer.from("302e020100300506032b656e04220420", "hex");

/** An agent's key, to seal and to open with. Whosent never has it. */
export class SecretKey {
  readonly publicKey: string;
  readonly #bytes: Uint8Array;

  /** Without `text`, a new key is made. */
  constructor(text?: string) {
    this.#bytes = text === undefined ? new Uint8Array(randomBytes(KEY_BYTES)) : keyBytes(text);
    const key = createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, this.#bytes]), format: "der", type: "pkcs8" });
    const publicKeyInfo = createPublicKey(key).export({ format: "der", type: "spki" });
    this.publicKey = publicKeyInfo.subarray(-KEY_BYTES).toString("base64url");
  }

  /** The text to keep the key as. */
  expose(): string {
    return Buffer.from(this.#bytes).toString("base64url");
  }

  /** Returns the encapsulated key and then the sealed text, in base64url. */
  async sealTo(publicKey: string, text: string): Promise<string> {
    const keys = { senderKey: await this.#keyPair(), recipientPublicKey: await importPublicKey(publicKey) };
    const { enc, ct } = await SUITE.seal({ ...keys, info: INFO }, new TextEncoder().encode(text));
    return Buffer.concat([new Uint8Array(enc), new Uint8Array(ct)]).toString("base64url");
  }

  /** Takes public keys by name. Returns who sealed the message and its text, or nothing if none of them did. */
  async openFrom(
    senders: Readonly<Record<string, string>>,
    ciphertext: string,
  ): Promise<{ sender: string; text: string } | undefined> {
    const data = new Uint8Array(Buffer.from(ciphertext, "base64url"));
    const recipient = { recipientKey: await this.#keyPair(), enc: data.slice(0, KEY_BYTES), info: INFO };
    for (const [sender, publicKey] of Object.entries(senders)) {
      const senderPublicKey = await importPublicKey(publicKey);
      const opened = await SUITE.open({ ...recipient, senderPublicKey }, data.slice(KEY_BYTES)).catch(() => undefined);
      if (opened) return { sender, text: Buffer.from(opened).toString() };
    }
    return undefined;
  }

  async #keyPair() {
    return {
      privateKey: await SUITE.kem.deserializePrivateKey(this.#bytes),
      publicKey: await importPublicKey(this.publicKey),
    };
  }
}

function importPublicKey(text: string) {
  return SUITE.kem.deserializePublicKey(keyBytes(text));
}

function keyBytes(text: string): Uint8Array {
  const key = new Uint8Array(Buffer.from(text.trim(), "base64url"));
  if (key.length !== KEY_BYTES) throw new TypeError("that is no X25519 key in base64url");
  return key;
}
