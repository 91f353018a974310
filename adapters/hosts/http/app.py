"""The service as an ASGI application: the API, the web inbox, and the threads that work beside them."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from fastapi import FastAPI

from epistemics import __version__
from epistemics.adapters.hosts.http import bodies, deadlines, limits, routes, web, webhooks
from epistemics.adapters.hosts.http.door import Door
from epistemics.adapters.hosts.http.refusals import ERRORS, away, refuse
from epistemics.adapters.hosts.http.service import Service
from epistemics.adapters.stores.shared import SharedStore
from epistemics.fsm.errors import EpistemicsError

STOP_SECONDS = 5.0
NOT_BLANK = r"[^\t-\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
WORKERS = 16  # calls to the store at once


def build(
    store: SharedStore,
    *,
    public_url: str = "",
    addresses: Sequence[str] = (),
    deadline: float | None = None,
    rate: float = limits.RATE,
) -> FastAPI:
    """`addresses` hear of each question, and after `deadline` seconds a gap gets silence. The caller closes `store`."""
    announcing: Any = webhooks.Announcing(store, addresses) if addresses else store
    service = Service(announcing)
    jobs: list[Callable[[threading.Event], None]] = []
    if addresses:
        jobs.append(partial(webhooks.deliver, service.store, addresses, public_url))
    if deadline is not None:
        jobs.append(partial(deadlines.enforce, service.store, service.silence, deadline))

    # The pages that FastAPI offers for the schema come from a CDN, so they are off.
    app = FastAPI(
        title="epistemics",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lambda _: _working(service, jobs),
    )
    app.state.service, app.state.public_url = service, public_url
    app.routes.extend([*routes.router(service).routes, *web.router(service).routes])

    @app.get("/healthz", operation_id="health", responses={503: {"model": bodies.Problem}})
    def health() -> dict[str, str]:
        """Whether this replica can reach its store."""
        try:
            store.load("health")
        except EpistemicsError as error:
            raise away(error) from None
        return {"status": "ok"}

    app.add_middleware(Door, service=service, rate=rate)
    for kind in ERRORS:
        app.add_exception_handler(kind, refuse)
    app.openapi = partial(_completed, app.openapi)  # type: ignore[method-assign]
    return app


@asynccontextmanager
async def _working(service: Service, jobs: Sequence[Callable[[threading.Event], None]]) -> AsyncIterator[None]:
    loop, stop = asyncio.get_running_loop(), threading.Event()
    loop.set_default_executor(ThreadPoolExecutor(WORKERS))  # A trip to it costs less than one to FastAPI's own pool.

    def ring(stop: threading.Event) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            for run in service.store.watch(stop):
                if service.bell.waiters:
                    loop.call_soon_threadsafe(service.bell.ring, run)

    threads = [threading.Thread(target=job, args=[stop], daemon=True) for job in (ring, *jobs)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        await asyncio.gather(*(asyncio.to_thread(thread.join, STOP_SECONDS) for thread in threads))


def _completed(generate: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """With what FastAPI cannot know: the door's tokens, and that text is trimmed before its length is checked."""
    schema = generate()
    for model in schema["components"]["schemas"].values():
        for field in model.get("properties", {}).values():
            for text in field, field.get("items", {}):
                if text.get("minLength") == 1:
                    text["pattern"] = NOT_BLANK
    schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    for path, operations in schema["paths"].items():
        for operation in operations.values() if path.startswith("/v1/") else ():
            operation["security"] = [{"token": []}]
    return schema
