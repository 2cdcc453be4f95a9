"""Keep other web sites from using the server through a visitor's browser."""

import re
from collections.abc import Iterable
from http import HTTPStatus
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cellocate.io.cells import printable
from cellocate.web.limits import Limits, RefusalError, too_many_bytes

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",  # a deleted result must not live on in a browser's cache
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # an address can hold a job's id
    "X-Content-Type-Options": "nosniff",
}

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")


class Guard:
    """Checks a request's headers before its body is read, and adds `HEADERS` to every answer."""

    def __init__(self, app: ASGIApp, names: Iterable[str], limits: Limits) -> None:
        self._app, self._limits = app, limits
        self._names = {"localhost", *map(str.lower, names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refusal = self._refusal(Headers(scope=scope)) if scope["type"] == "http" else None
        app = refuse(refusal.status, str(refusal)) if refusal else self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers) -> RefusalError | None:
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            reason = f"this server does not answer to {host!r}: start it with --allow-host NAME"
            return RefusalError(HTTPStatus.MISDIRECTED_REQUEST, reason)
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return RefusalError(HTTPStatus.FORBIDDEN, "requests from other web sites are refused")
        if int(headers.get("content-length", 0)) > self._limits.upload:
            return too_many_bytes(self._limits)
        return None

    def _is_ours(self, host: str) -> bool:
        """Another site can point its own name at this machine, but cannot own a bare address."""
        if not (match := _HOST.fullmatch(host)):
            return False
        name = match[1] or match[2]
        try:
            ip_address(name)
        except ValueError:
            return name in self._names
        return True


def refuse(status: int, reason: str) -> Response:
    """The one shape of every error."""
    return JSONResponse({"detail": printable(reason)}, status)
