"""Signing in with a reviewer's token, and out again."""

from contextlib import suppress

from fastapi import Response
from fastapi.responses import RedirectResponse

from epistemics.adapters.hosts.http.web.visit import SignedOut, Visit, local


def form(visit: Visit) -> Response:
    onward = local(visit.request.query_params.get("next"))
    with suppress(SignedOut):
        visit.reviewer()
        return RedirectResponse(onward, 303)
    return visit.with_cookie(visit.page("sign-in", next=onward), visit.cookie)


def sign_in(visit: Visit) -> Response:
    visit.check_form()
    caller, onward = visit.service.caller(visit.form.get("token", "").strip()), local(visit.form.get("next"))
    if caller is None:
        problem = "That token is not known here, or it was revoked. Check that you copied all of it."
    elif caller.role != "reviewer":
        problem = "That is an agent's token, and an agent cannot answer. Use a reviewer's."
    else:
        return visit.with_cookie(RedirectResponse(onward, 303), visit.signer.issue(caller.id))
    return visit.page("sign-in", 403, next=onward, problem=problem)


def sign_out(visit: Visit) -> Response:
    visit.check_form()
    return visit.with_cookie(RedirectResponse("/sign-in", 303), "", lifetime=0)
