"""Keeping other web sites away from the server, and the page away from other sites."""

import ipaddress
import re
import socket

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from touchline.envs.core.errors import TouchlineError
from touchline.play.rooms.room import Refusal

_HOST = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[a-z0-9._-]+))(?::[0-9]{1,5})?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-cache",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def is_loopback(name: str) -> bool:
    address = _address(name)
    return name.casefold() == "localhost" if address is None else address.is_loopback


def is_own_host(header: str, bound: str) -> bool:
    """A name that is not ours is a site that has pointed its own name at this machine."""
    parts = _HOST.fullmatch(header.lower())
    if parts is None:
        return False
    name = parts["address"] or parts["name"]
    if is_loopback(name) or is_loopback(bound):
        return is_loopback(name)
    machine = socket.gethostname().lower()
    return _address(name) is not None or name in (bound.lower(), machine, f"{machine}.local")


def _check(request: web.Request, bound: str) -> None:
    host, origin = request.headers.get("Host", ""), request.headers.get("Origin")
    if not is_own_host(host, bound):
        raise Refusal(403, "this server does not answer to that host name")
    # Browsers leave the origin out only when they merely fetch something.
    only_reads = request.method in ("GET", "HEAD") and "Upgrade" not in request.headers
    if (origin or "").lower() != f"http://{host.lower()}" and not (origin is None and only_reads):
        raise Refusal(403, "requests must come from the server's own page")


def guard(bound: str) -> Middleware:
    """Checks Host and Origin, and turns refusals into JSON. `bound` is the server's address."""

    @web.middleware
    async def guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            _check(request, bound)
            return await handler(request)
        except TouchlineError as refusal:
            status = refusal.status if isinstance(refusal, Refusal) else 400
            return web.json_response({"error": str(refusal)}, status=status)

    return guarded


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
