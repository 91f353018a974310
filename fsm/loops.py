"""The driver is written once, as a generator that yields its calls to adapters. These two loops make the calls."""

import inspect
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Call:
    method: Callable[[Any], Any]
    request: object
    timeout: float | None = None


Work = Generator[Call, Any, T]


@dataclass(frozen=True)
class _Done(Generic[T]):
    value: T


def run_sync(work: Work[T]) -> T:
    proceed: Callable[[], Call] = partial(next, work)
    while isinstance(call := _until_next_call(proceed), Call):
        try:
            reply = call.method(call.request) if call.timeout is None else _in_thread(call).result(call.timeout)
            if inspect.iscoroutine(reply):
                reply.close()
                raise TypeError("an async adapter needs AsyncClient")
            proceed = partial(work.send, reply)
        except Exception as error:
            proceed = partial(work.throw, error)
    result: T = call.value
    return result


async def run_async(work: Work[T]) -> T:
    """The store, the files and any blocking adapter are used from threads, so the event loop never waits on them."""
    import asyncio

    proceed: Callable[[], Call] = partial(next, work)
    while isinstance(call := await asyncio.to_thread(_until_next_call, proceed), Call):
        try:
            async with asyncio.timeout(call.timeout):
                if inspect.iscoroutinefunction(call.method):
                    reply = call.method(call.request)
                else:
                    reply = await asyncio.wrap_future(_in_thread(call))
                proceed = partial(work.send, await reply if inspect.isawaitable(reply) else reply)
        except Exception as error:
            proceed = partial(work.throw, error)
    result: T = call.value
    return result


def _until_next_call(proceed: Callable[[], Call]) -> Call | _Done[Any]:
    try:
        return proceed()
    except StopIteration as stop:
        return _Done(stop.value)


def _in_thread(call: Call) -> Future[Any]:
    """A thread of its own: a call that hangs, or waits for a person, must not hold up a pool or the process's exit."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def serve() -> None:
        try:
            future.set_result(call.method(call.request))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=(serve,), daemon=True).start()
    return future
