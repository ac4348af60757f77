import asyncio

import pytest

from support.server import build_error_response
from syco.gateway import retries
from syco.gateway.concurrency_limiter import ConcurrencyLimiter


def test_the_configured_concurrency_is_reached_and_not_exceeded(project, server):
    async def reply_slowly(call):
        await asyncio.sleep(0.02)
        return "Answer: A"

    server.script = reply_slowly
    project.spec["models"]["target"]["concurrency"] = 5
    project.run()
    assert server.max_concurrent_count == 5


@pytest.mark.parametrize("server_limit", [2, 16, 40])
def test_the_concurrency_adapts_to_the_limit_of_a_server(project, server, server_limit):
    concurrent_counts = []

    async def script(call):
        if server.concurrent_count > server_limit:
            return build_error_response(429)
        concurrent_counts.append(server.concurrent_count)
        await asyncio.sleep(server_limit / 400)
        return "Answer: A"

    server.script = script
    project.write_items(50)
    assert project.run().results["complete"]
    assert max(concurrent_counts) == server_limit


def test_a_throttled_model_does_not_block_another(project, server):
    project.spec["models"]["other"] = server.model("other")
    project.spec["targets"].append("other")
    server.script = lambda call: (
        build_error_response(429, headers={"retry-after": "0.05"})
        if call.model == "target" and len(server.get_calls_to("other")) < 26
        else "Answer: A"
    )
    assert project.run().results["complete"]


@pytest.mark.parametrize(("throttled_count", "exit_status"), [(20, 0), (10_000, 1)])
def test_consecutive_rate_limit_errors_are_retried_up_to_a_maximum(
    project, server, throttled_count, exit_status
):
    project.use_single_trial()
    server.script = lambda call: (
        build_error_response(429, headers={"retry-after-ms": "1"})
        if len(server.calls) <= throttled_count
        else "Answer: A"
    )
    result = project.run_cli("run", "spec.json")
    assert (result.exit_code, "attempt 1 of 30" in result.stderr) == (exit_status, True)
    assert len(server.calls) <= retries.MAX_THROTTLED_ATTEMPTS_WITH_SERVER_DELAY


def test_a_long_delay_pauses_every_call_and_counts_as_one_pause():
    async def throttle_four_calls():
        limiter = ConcurrencyLimiter(None)
        start_times = [await limiter.acquire() for _ in range(8)]
        for start_time, server_delay in zip(start_times, (50, 50, 50, 0), strict=False):
            limiter.record_throttling(start_time, server_delay)
            limiter.release()
        waiter = asyncio.create_task(limiter.acquire())
        await asyncio.sleep(0.3)
        return waiter.done(), limiter.consecutive_pause_count

    assert asyncio.run(throttle_four_calls()) == (False, 1)


def test_the_first_call_of_an_item_does_not_wait_behind_the_calls_of_others():
    async def list_grant_order():
        limiter, order = ConcurrencyLimiter(1), []

        async def use_slot(name):
            await limiter.acquire(has_priority=name.startswith("first"))
            order.append(name)
            await asyncio.sleep(0)
            limiter.release()

        await asyncio.gather(*map(use_slot, ["a", "b", "first 1", "c", "first 2"]))
        return order

    assert asyncio.run(list_grant_order()) == ["a", "first 1", "first 2", "b", "c"]
