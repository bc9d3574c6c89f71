"""The listening socket, and the addresses at which it can be reached."""

import ipaddress
import socket

import psutil


def listen(host: str, port: int) -> socket.socket:
    listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    # Connections inherit this. Without it, small replies to a drag can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def reachable_hosts(host: str) -> list[str]:
    """The names, as URLs spell them, of a server bound to `host`. The first is the one to give to other people."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return [host]
    if not address.is_unspecified:
        return [_in_url(address)]
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    working = {name for name, status in psutil.net_if_stats().items() if status.isup}
    found = [
        ipaddress.ip_address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in working and entry.family == family
    ]
    shared = [_in_url(each) for each in found if not (each.is_loopback or each.is_link_local)]
    return [*shared, socket.gethostname()]


def _in_url(address: ipaddress.IPv4Address | ipaddress.IPv6Address) -> str:
    return f"[{address}]" if address.version == 6 else str(address)
