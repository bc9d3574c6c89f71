"""The variables that say how people reach the studio. A wrong one stops it with one line."""

import ipaddress
from urllib.parse import urlsplit

_USUAL_PORTS = {"http": 80, "https": 443}


def origin_of(url: str) -> str:
    """As a browser writes it in the Origin header."""
    if not url:
        return ""
    try:
        parts = urlsplit(url.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        host = ""
    if not host or parts.scheme not in _USUAL_PORTS or parts.path.strip("/"):
        raise SystemExit("ANIMESTUDIO_URL must be like https://studio.example or http://192.0.2.7:8000, with no path.")
    name = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{name}" + ("" if port in (None, _USUAL_PORTS[parts.scheme]) else f":{port}")


def proxies_in(text: str) -> list[str]:
    try:
        return [str(ipaddress.ip_network(each, strict=False)) for each in text.replace(",", " ").split()]
    except ValueError:
        raise SystemExit("ANIMESTUDIO_PROXY must list addresses or networks, such as 172.30.0.0/24.") from None


def checked_key(key: str) -> str:
    if key and (len(key) < 50 or len(set(key)) < 5):
        make = 'python -c "import secrets; print(secrets.token_urlsafe(50))"'
        raise SystemExit(f"ANIMESTUDIO_SECRET_KEY must be at least 50 random characters. Make one with: {make}")
    return key
