"""The socket that the server listens on."""

import errno
import os
import socket

from zfse.errors import ZfseError


def listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host.strip("[]") or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        family, *_, address = min(found)  # IPv4 first
        return socket.create_server(address, family=family, backlog=512, dualstack_ipv6=address[0] == "::")
    except (socket.gaierror, ValueError):
        raise ZfseError(f'listen_addr: "{host}" is not an address. Use one such as "127.0.0.1".') from None
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        if error.errno in (errno.EADDRINUSE, errno.EACCES):
            advice = "Change listen_port in config.toml, or use `zfse serve --port N`."
        else:
            advice = 'Set listen_addr in config.toml to an address of this machine, such as "127.0.0.1".'
        raise ZfseError(f"Cannot listen on {host}, port {port}: {cause}. {advice}") from None
