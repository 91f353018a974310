"""Calls to a service, on the standard library's HTTP. Whatever is not plainly its reply is a fault."""

import json
import re
import urllib.request
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from http.client import HTTPException
from typing import Any, TypeVar
from urllib.parse import quote, urlencode, urlsplit

from pydantic import StrictBool, TypeAdapter, ValidationError

from epistemics.fsm.errors import BadInput, EpistemicsError, Fault, StaleRequest, UnknownRun
from epistemics.fsm.masking import mask, take_action
from epistemics.fsm.step import Step
from epistemics.protocols.epharmoge.dimensions import Dimension
from epistemics.protocols.syneidesis import keys

TIMEOUT_SECONDS = 15.0
PAGE = 200

_ERRORS = {401: BadInput, 403: BadInput, 404: UnknownRun, 409: StaleRequest, 413: BadInput, 422: BadInput}

T = TypeVar("T")


class Connection:
    def __init__(self, url: str, token: str) -> None:
        self.url, self._token = _address(url), token.strip().removeprefix("\ufeff")
        if not re.fullmatch(r"[!-~]+", self._token):
            raise BadInput(f"{self.url} needs a token; set EPISTEMICS_TOKEN to one from `epistemics token create`")
        # No handler for redirects, which would take the token to another address.
        self._opener = urllib.request.OpenerDirector()
        secure = self.url.startswith("https:")
        self._opener.add_handler(urllib.request.HTTPSHandler() if secure else urllib.request.HTTPHandler())
        if urlsplit(self.url).hostname not in ("localhost", "127.0.0.1", "::1"):
            self._opener.add_handler(urllib.request.ProxyHandler())

    def identity(self, action: str) -> str:
        """Only what masking hid needs telling apart. The token is the key, and the service's store does not hold it."""
        return "" if take_action(action) == action else keys.identity(self._token.encode(), action)

    def post(self, body: Mapping[str, object], *path: str) -> Step:
        return self._read(Step, self._call(path, body))

    def step(self, run: str) -> Step:
        return self._read(Step, self._call(("runs", run)))

    def runs(self, session: str | None, waiting: bool, limit: int) -> list[Step]:
        steps: list[Step] = []
        while (wanted := min(PAGE, limit - len(steps))) > 0:
            query = {"session": session or "", "waiting": waiting, "before": steps[-1].run if steps else ""}
            steps += (page := self._read(list[Step], self._call(("runs",), **query, limit=wanted)))
            if len(page) < wanted:
                break
        return steps

    def log(self, run: str) -> list[str]:
        return self._call(("runs", run, "log")).decode(errors="replace").removesuffix("\n").split("\n")

    def report(self, project: str) -> list[Dimension]:
        return self._read(list[Dimension], self._call(("report",), project=mask(project)))

    def set_once(self, session: str, name: str, value: str) -> bool:
        return self._read(StrictBool, self._call(("marks",), {"session": session, "name": name, "value": value}))

    def get(self, session: str, name: str) -> str | None:
        optional: Any = str | None
        value: str | None = self._read(optional, self._call(("marks",), session=session, name=name))
        return value

    def _call(self, path: tuple[str, ...], body: Mapping[str, object] | None = None, /, **query: object) -> bytes:
        if not all(re.fullmatch(r"[\w-]+", part) for part in path):
            raise UnknownRun("that is not the id of a run or a request; `epistemics runs` lists those there are")
        address = f"{self.url}/v1/{quote('/'.join(path))}" + (f"?{urlencode(query)}" if query else "")
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body, ensure_ascii=False).encode(errors="replace")
        try:
            with self._opener.open(urllib.request.Request(address, data, headers), timeout=TIMEOUT_SECONDS) as reply:
                status, content = reply.status, bytes(reply.read())
        except (OSError, HTTPException, ValueError) as error:
            reason = getattr(error, "reason", None) or error
            raise Fault(f"cannot reach {self.url}: {reason}; nothing is cleared, so try again once it is up") from None
        if status != 200:
            raise self._refusal(status, content)
        return content

    def _refusal(self, status: int, content: bytes) -> EpistemicsError:
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            return _ERRORS.get(status, Fault)(
                f"{self.url} says: {' '.join(str(json.loads(content)['detail']).split())}"
            )
        return Fault(f"{self.url} gave status {status}; nothing is cleared, so check the address and try again")

    def _read(self, kind: type[T], content: bytes) -> T:
        try:
            value: T = _adapter(kind).validate_json(content)  # type: ignore[arg-type]  # A type is hashable.
        except ValidationError:
            raise Fault(f"{self.url} gave a reply that we cannot read; check the address, and both versions") from None
        return value


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _address(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url.strip().rstrip("/"))
        is_plain = "@" not in parts.netloc and not parts.query and not parts.fragment and parts.port != 0
        if parts.scheme in ("http", "https") and parts.hostname and is_plain:
            return parts.geturl()
    raise BadInput("the server must be https://HOST or http://HOST:PORT, with no user name; see --server")
