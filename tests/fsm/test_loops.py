"""Both loops make the same calls, whether an adapter blocks or is async."""

import asyncio
import threading

import pytest

from epistemics.fsm.loops import Call, run_async, run_sync

LOOPS = pytest.mark.parametrize("run", [run_sync, lambda work: asyncio.run(run_async(work))], ids=["sync", "async"])


def calling(method, timeout):
    try:
        return (yield Call(method, 2, timeout))
    except Exception as error:
        return type(error)


def blocking(number):
    return number * 21


async def awaitable(number):
    return blocking(number)


@LOOPS
@pytest.mark.parametrize("timeout", [None, 30])
@pytest.mark.parametrize(
    ("method", "outcome"), [(blocking, 42), (awaitable, 42), (lambda number: number / 0, ZeroDivisionError)]
)
def test_the_work_gets_the_reply_or_the_error(run, method, timeout, outcome):
    assert run(calling(method, timeout)) == outcome


@LOOPS
def test_an_async_adapter_that_hangs_times_out(run):
    async def hangs(_):
        await asyncio.sleep(5)

    assert run(calling(hangs, 0.05)) is TimeoutError


@LOOPS
def test_a_call_that_may_hang_cannot_keep_the_process_alive(run):
    assert run(calling(lambda _: threading.current_thread().daemon, 30)) is True
