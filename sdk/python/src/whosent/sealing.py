"""Seals a message to one agent with HPKE (RFC 9180). In its auth mode, the recipient learns which key sealed it."""

from collections.abc import Mapping

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from jwt.utils import base64url_decode, base64url_encode
from pyhpke import AEADId, CipherSuite, KDFId, KEMId, KEMKeyInterface, PyHPKEError

SUITE = CipherSuite.new(KEMId.DHKEM_X25519_HKDF_SHA256, KDFId.HKDF_SHA256, AEADId.CHACHA20_POLY1305)
INFO = b"whosent-message/v1"
KEY_BYTES = 32


class SecretKey:
    """An agent's key, to seal and to open with. Whosent never has it. Without `text`, a new one is made."""

    def __init__(self, text: str | None = None) -> None:
        key = X25519PrivateKey.generate() if text is None else X25519PrivateKey.from_private_bytes(_key_bytes(text))
        self._key = SUITE.kem.deserialize_private_key(key.private_bytes_raw())
        self.public_key = base64url_encode(key.public_key().public_bytes_raw()).decode()

    def expose(self) -> str:
        """The text to keep the key as."""
        return base64url_encode(self._key.to_private_bytes()).decode()

    def seal_to(self, public_key: str, text: str) -> str:
        """Returns the encapsulated key and then the sealed text, in base64url."""
        encapsulated, context = SUITE.create_sender_context(_public_key(public_key), INFO, sks=self._key)
        return base64url_encode(encapsulated + context.seal(text.encode())).decode()

    def open_from(self, senders: Mapping[str, str], ciphertext: str) -> tuple[str, str] | None:
        """Takes public keys by name. Returns who sealed the message and its text, or `None` if none of them did."""
        for name, public_key in senders.items():
            text = self._open(_public_key(public_key), ciphertext)
            if text is not None:
                return name, text
        return None

    def _open(self, sender: KEMKeyInterface, ciphertext: str) -> str | None:
        try:
            data = base64url_decode(ciphertext)
            context = SUITE.create_recipient_context(data[:KEY_BYTES], self._key, INFO, pks=sender)
            return context.open(data[KEY_BYTES:]).decode()
        except (PyHPKEError, ValueError):
            return None


def _public_key(text: str) -> KEMKeyInterface:
    return SUITE.kem.deserialize_public_key(_key_bytes(text))


def _key_bytes(text: str) -> bytes:
    key = base64url_decode(text.strip())
    if len(key) != KEY_BYTES:
        raise ValueError("that is no X25519 key in base64url")
    return key
