"""Every error of the API as a status and one line: the cause, then the way out."""

from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.routing import Match

from epistemics.adapters.hosts.http.logs import log
from epistemics.adapters.hosts.http.service import WrongRole, require
from epistemics.fsm import limits
from epistemics.fsm.errors import BadInput, EpistemicsError, StaleRequest, UnknownRun
from epistemics.fsm.masking import mask

ERRORS = EpistemicsError, RequestValidationError, HTTPException
STATUSES = {WrongRole: 403, UnknownRun: 404, StaleRequest: 409, BadInput: 422}
AWAY = "the service cannot reach its store, so nothing is cleared; try again in a moment"


class Refused(Exception):
    def __init__(self, status: int, detail: str, headers: dict[str, str] | None = None) -> None:
        self.response = JSONResponse({"detail": detail}, status, headers)


def unknown_token() -> Refused:
    detail = "no valid token was given; `epistemics token create` makes one, to send as Authorization: Bearer"
    return Refused(401, detail, {"WWW-Authenticate": "Bearer"})


def away(error: Exception) -> Refused:
    """What went wrong may name the database, so it is for the operator alone."""
    log.error("the store failed: %s", error)
    return Refused(503, AWAY, {"Retry-After": "5"})


async def refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException) and error.status_code == 405:
        # The router names the methods of the first route at this path, and there may be two.
        routes = (route for route in request.app.routes if route.matches(request.scope)[0] is Match.PARTIAL)
        allowed = ", ".join(sorted(method for route in routes for method in route.methods))
        return Refused(405, f"this path does not take {request.method}; use {allowed}", {"Allow": allowed}).response
    if isinstance(error, HTTPException) and error.status_code == 404:
        return Refused(404, "there is no such route; check the address, or see /openapi.json").response
    if isinstance(error, HTTPException) and error.status_code != 400:
        return JSONResponse({"detail": error.detail}, error.status_code, error.headers)
    try:
        # The wrong role comes before a wrong body.
        for role in getattr(request.scope.get("route"), "tags", ()):
            require(request.scope["caller"], role)
    except WrongRole as wrong:
        error = wrong
    if isinstance(error, RequestValidationError):
        return _invalid(error.errors()[0]).response
    if isinstance(error, HTTPException):
        return Refused(422, "the body is not JSON that can be read; send an object, in UTF-8").response
    status = next((status for kind, status in STATUSES.items() if isinstance(error, kind)), None)
    return (Refused(status, mask(str(error))[:1000]) if status else away(error)).response


def _invalid(problem: dict[str, Any]) -> Refused:
    """The value is never repeated: it may be a secret."""
    where = mask(".".join(str(part) for part in problem["loc"] if not str(part).startswith("constrained-")))[:200]
    if problem["type"] == "string_too_long" and problem["ctx"]["max_length"] == limits.TEXT:
        return Refused(413, f"{where} is over the limit of {limits.TEXT:,} characters; send a part of it")
    if isinstance(problem.get("input"), bytes) or problem["type"] == "json_invalid":
        return Refused(422, "the body is not JSON; send an object, with Content-Type: application/json")
    return Refused(422, f"{where} is wrong: {problem['msg']}; /openapi.json says what it takes")
