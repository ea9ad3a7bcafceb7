"""A real SMTP server on loopback, which prints its port and then each mail as JSON: [starttls|tls CERTIFICATE KEY]."""

import asyncio
import json
import ssl
import sys
from email import message_from_bytes, policy

from aiosmtpd.smtp import SMTP, AuthResult, Envelope, LoginPassword, Session

LOGIN = LoginPassword(b"whosent", b"made-up password")


class Printer:
    async def handle_DATA(self, _server: SMTP, _session: Session, envelope: Envelope) -> str:
        mail = message_from_bytes(envelope.original_content or b"", policy=policy.default)
        headers = {name.lower(): str(value) for name, value in mail.items()}
        print(json.dumps({"to": envelope.rcpt_tos, "headers": headers, "text": mail.get_content()}), flush=True)
        return "250 OK"


def check_login(_server: SMTP, _session: Session, _envelope: Envelope, _mechanism: str, given: object) -> AuthResult:
    return AuthResult(success=given == LOGIN, handled=False)


async def serve(mode: str = "plain", certificate: str = "", key: str = "") -> None:
    tls = None
    if mode != "plain":
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(certificate, key)

    def session() -> SMTP:
        return SMTP(
            Printer(),
            hostname="mail.example",
            tls_context=tls if mode == "starttls" else None,
            authenticator=check_login,
            auth_required=mode == "starttls",
            auth_require_tls=mode == "starttls",
        )

    server = await asyncio.get_running_loop().create_server(session, "127.0.0.1", 0, ssl=tls if mode == "tls" else None)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


asyncio.run(serve(*sys.argv[1:]))
