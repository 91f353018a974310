"""What every request passes first: its token, its rate and its size. Each leaves one line in the log."""

import asyncio
import logging
import math
import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from epistemics.adapters.hosts.http import limits
from epistemics.adapters.hosts.http.logs import log
from epistemics.adapters.hosts.http.refusals import Refused, away, unknown_token
from epistemics.adapters.hosts.http.service import Caller, Service
from epistemics.fsm.errors import EpistemicsError

FRESH_SECONDS = 1.0


class Door:
    """It goes by a token's last lookup while that is fresh, to save a trip to a thread. Every route looks again."""

    def __init__(self, app: ASGIApp, service: Service, rate: float) -> None:
        self._app, self._service, self._rate = app, service, rate
        self._paid_until: dict[str, float] = {}  # for each token, when its requests so far are within the rate
        self._looked_up: dict[str, tuple[Caller, float]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            if scope["path"].startswith("/v1/"):
                headers = dict(scope["headers"])
                scope["caller"] = await self._caller(headers.get(b"authorization", b""))
                self._meter(scope["caller"])
                receive = await _whole_body(receive, headers.get(b"content-length", b""))
            await self._app(scope, receive, noting)
        except Refused as refused:
            await refused.response(scope, receive, noting)
        finally:
            if log.isEnabledFor(logging.INFO):
                caller, ms = scope.get("caller"), round((time.perf_counter() - started) * 1000, 1)
                fields = {"method": scope["method"], "path": scope["path"][:200], "status": status, "ms": ms}
                log.info("request", extra={"fields": fields | {"caller": caller and caller.name}})
        return None

    async def _caller(self, authorization: bytes) -> Caller:
        scheme, _, token = authorization.decode("latin-1").partition(" ")
        if scheme.lower() != "bearer":
            raise unknown_token()
        if (last := self._looked_up.get(token := token.strip())) and time.monotonic() - last[1] < FRESH_SECONDS:
            return last[0]
        try:
            caller = await asyncio.to_thread(self._service.caller, token)
        except EpistemicsError as error:
            raise away(error) from None
        if caller is None:
            raise unknown_token()
        self._looked_up[token] = caller, time.monotonic()
        return caller

    def _meter(self, caller: Caller) -> None:
        now = time.monotonic()
        paid_until = max(self._paid_until.get(caller.id, now), now) + 1 / self._rate
        if (early := paid_until - now - limits.BURST_SECONDS) > 0:
            detail = f"this token is over its limit of {self._rate:g} requests a second; slow down"
            raise Refused(429, detail, {"Retry-After": str(math.ceil(early))})
        self._paid_until[caller.id] = paid_until


async def _whole_body(receive: Receive, declared: bytes) -> Receive:
    too_large = f"the request is over the limit of {limits.BODY // 1_000_000} MB; send less"
    if declared.isdigit() and int(declared) > limits.BODY:
        raise Refused(413, too_large)
    body, more = bytearray(), True
    try:
        async with asyncio.timeout(limits.BODY_SECONDS):
            while more:
                message = await receive()
                if message["type"] != "http.request":
                    raise Refused(400, "the connection closed before the request was complete")
                body += message.get("body", b"")
                more = message.get("more_body", False)
                if len(body) > limits.BODY:
                    raise Refused(413, too_large)
    except TimeoutError:
        raise Refused(408, f"the request took over {limits.BODY_SECONDS:g} seconds to arrive; send it again") from None
    unread = [bytes(body)]

    async def again() -> Message:
        return {"type": "http.request", "body": unread.pop()} if unread else await receive()

    return again
