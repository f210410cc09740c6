"""The TLS settings, and the reason why a handshake failed."""

import os
import ssl

import utls

from zfse.errors import ConfigError

GREETING_BYTES = 11  # a record's header, and then an alert or a ServerHello up to its version
HUNG_UP = "the server hung up on the handshake: it may not know this name, or speak only an old protocol version"

_ALERT, _HANDSHAKE = 21, 22
_TLS_1_2 = b"\3\3"
_TOO_OLD = "the server speaks only a protocol version older than TLS 1.2"
_ALERTS = {
    40: "the server refused the handshake: it shares no cipher with us, or has no certificate for this name",
    70: _TOO_OLD,
    112: "the server does not know this name",
}
_ISSUER_NOT_FOUND = 20


def client_context() -> utls.SSLContext:
    file = os.environ.get("SSL_CERT_FILE") or None
    try:
        context = utls.create_default_context(cafile=file)
    except ssl.SSLError:
        raise ConfigError(f"SSL_CERT_FILE: {file} is not a readable file of PEM certificates.") from None
    context.set_alpn_protocols(["http/1.1"])
    return context


def explain(error: ssl.SSLError, tls: utls.SSLObject, greeting: bytes) -> str:
    """`greeting` is the first bytes from the server. utls blames the certificate even if none was sent."""
    message = f"{error.args[-1]!s:.200}"
    if not isinstance(error, ssl.SSLCertVerificationError):
        return message
    chain = tls.get_unverified_chain()
    if not chain:
        return _explain_greeting(greeting.ljust(GREETING_BYTES, b"\xff"))
    if error.verify_code != _ISSUER_NOT_FOUND:
        return message
    if len(chain) == 1:
        return "the intermediate certificate is missing: the server sent only its own, whose issuer is not trusted"
    return "the certificate is from an authority that is not trusted"


def _explain_greeting(greeting: bytes) -> str:
    if greeting[0] == _ALERT:
        alert = greeting[6]
        return _ALERTS.get(alert, f"the server refused the handshake with alert {alert}")
    if greeting[0] != _HANDSHAKE:
        return "the server does not speak TLS on this port"
    return _TOO_OLD if greeting[9:11] < _TLS_1_2 else "the handshake failed"
