"""The event loop of a run."""

import asyncio
import sys
import time
from collections.abc import Coroutine
from typing import Any, TypeVar

ResultT = TypeVar("ResultT")
_IDLE_POLL_SECONDS = 0.01
_MAX_IDLE_CPU_FRACTION = 0.2


def run_in_new_event_loop(coroutine: Coroutine[Any, Any, ResultT]) -> ResultT:
    """Run `coroutine` to its end. uvloop, which Windows lacks, saves about 6% of a call's CPU."""
    if sys.platform == "win32":
        return asyncio.run(coroutine)
    import uvloop

    return uvloop.run(coroutine)


async def wait_until_idle() -> None:
    """Wait until the loop's thread uses at most `_MAX_IDLE_CPU_FRACTION` of a core."""
    while True:
        start_cpu_seconds = time.thread_time()
        await asyncio.sleep(_IDLE_POLL_SECONDS)
        if time.thread_time() - start_cpu_seconds < _IDLE_POLL_SECONDS * _MAX_IDLE_CPU_FRACTION:
            return
