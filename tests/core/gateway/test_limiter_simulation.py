"""The limiter against simulated servers, on a virtual clock that makes each result exact."""

import pytest
from benchmarks.limiter_simulation import (
    LOCAL_TIMING,
    VENDOR_TIMING,
    ConcurrencyCapServer,
    SimulatedServer,
    SlidingWindowServer,
    Timing,
    TokenBucketServer,
)

from syco.gateway.concurrency_limiter import DEFAULT_MAX_LIMIT, ConcurrencyLimiter

for_each_timing = pytest.mark.parametrize(
    "timing", [LOCAL_TIMING, VENDOR_TIMING], ids=["local", "vendor"]
)


@for_each_timing
@pytest.mark.parametrize("sends_retry_after", [False, True])
@pytest.mark.parametrize(("cap", "call_count"), [(2, 300), (16, 1_000), (200, 13_000)])
def test_a_concurrency_cap_is_used_with_few_rejections(timing, sends_retry_after, cap, call_count):
    server = ConcurrencyCapServer(timing, cap)
    server.sends_retry_after = sends_retry_after
    result = server.run_calls(call_count)
    assert result.utilization > 0.95
    assert result.rejected_fraction < 0.05


@for_each_timing
@pytest.mark.parametrize("calls_per_minute", [60, 400, 1_500])
def test_a_token_bucket_is_used_with_few_rejections(timing, calls_per_minute):
    result = TokenBucketServer(timing, calls_per_minute).run_calls(10 * calls_per_minute)
    assert result.utilization > 0.95
    assert result.rejected_fraction < 0.05


@pytest.mark.parametrize(
    ("timing", "max_rejected_fraction"), [(LOCAL_TIMING, 0.05), (VENDOR_TIMING, 0.12)]
)
@pytest.mark.parametrize("calls_per_minute", [60, 400, 1_500])
def test_a_sliding_window_is_used_with_few_rejections(
    timing, max_rejected_fraction, calls_per_minute
):
    result = SlidingWindowServer(timing, calls_per_minute).run_calls(10 * calls_per_minute)
    assert result.utilization > 0.88
    assert result.rejected_fraction < max_rejected_fraction


@pytest.mark.parametrize("server_class", [TokenBucketServer, SlidingWindowServer])
def test_pacing_ends_when_a_rate_limit_is_lifted(server_class):
    class LiftedLimitServer(server_class):
        def compute_rejection_delay(self, now):
            return super().compute_rejection_delay(now) if now < 120 else 0

    server = LiftedLimitServer(LOCAL_TIMING, 60)
    server.run_calls(6_000)
    assert server.start_times[-1] < 5 * 60


@pytest.mark.parametrize(("request_number", "delay"), [(1, 1), (1, 6), (20, 10), (200, 30)])
def test_a_single_rejection_costs_little_more_than_its_delay(request_number, delay):
    class RejectOnceServer(SimulatedServer):
        def compute_rejection_delay(self, now):
            is_due = len(self.start_times) + 1 == request_number and not self.rejected_count
            return delay if is_due else 0

    server = RejectOnceServer(LOCAL_TIMING)
    server.run_calls(2_000)
    assert server.rejected_count == 1
    assert server.start_times[-1] < delay + 10


def test_a_server_that_queues_calls_is_kept_busy_and_the_limit_stops_growing():
    limiter = ConcurrencyLimiter(None)
    result = SimulatedServer(Timing(1, 0, 0), slot_count=4).run_calls(300, limiter)
    assert result.utilization > 0.98
    assert limiter.limit < DEFAULT_MAX_LIMIT
