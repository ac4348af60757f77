"""The number of concurrent calls to an endpoint, adapted to its rate limits and latency."""

import asyncio
import math
from collections import deque
from collections.abc import Callable

from syco.gateway.request_pacer import MAX_BUCKET_DELAY_SECONDS, RequestPacer
from syco.gateway.retries import compute_retry_delay

INITIAL_LIMIT = 8
DEFAULT_MAX_LIMIT = 512
_MIN_SAMPLE_SIZE = 16
_SLOW_START_INCREMENT_PER_CALL = 5
_SPACED_FRACTION_OF_LATENCY = 0.5
_MIN_START_SPACING_SECONDS = 0.001
# A rate limit can also reject calls that only replace finished ones, which end together at first.
_MIN_SPACED_START_COUNT = 1024
_INCREMENT_AFTER_THROTTLING = 1 / 8
# A latency of this multiple of the baseline means that calls wait in the server's queue.
_QUEUEING_LATENCY_RATIO = 3.0
_BASELINE_GROWTH_PER_SAMPLE = 1.1


class ConcurrencyLimiter:
    """A semaphore whose limit adapts. A sample is as many successful calls as the limit.

    In slow start, the limit grows sixfold in each round trip until a call is throttled. Its calls
    are spaced, so that few more are sent before the rejection arrives. A server rejects
    at once, so the calls still in flight are the number that it accepts, and become the limit. The
    limit then grows by an increment that doubles with each sample. If no other call is in flight,
    or the delay is long, all calls pause, and slow start begins again.

    A rejection with a stated delay that concurrency does not explain comes from a rate limit. The
    limit then stays, and a `RequestPacer` spaces the calls.

    Args:
        max_limit: The initial and maximum limit, or None to start low and adapt.
        on_growth: Called when the limit has grown.

    Attributes:
        consecutive_pause_count: The number of pauses since the last successful call.
    """

    def __init__(self, max_limit: int | None, on_growth: Callable[[], None] = lambda: None) -> None:
        self._on_growth = on_growth
        self._max_limit = max_limit or DEFAULT_MAX_LIMIT
        self._limit: float = max_limit or INITIAL_LIMIT
        self._increment_per_sample = 1.0 if max_limit else math.inf
        self._in_flight_count = self._peak_in_flight_count = 0
        self._waiters: deque[asyncio.Future[float]] = deque()
        self._priority_waiter_count = self._spaced_start_count = 0
        self._no_growth_until = self._paused_until = self._next_spaced_time = -math.inf
        self._reduction_time, self._reduced_limit = -math.inf, 0
        self._pacer = RequestPacer()
        self._timer: asyncio.TimerHandle | None = None
        self._sample_size = max(self.limit, _MIN_SAMPLE_SIZE)
        self._sample_latencies: list[float] = []
        self._baseline_latency = self._min_latency = math.inf
        self._is_server_queueing = False
        self.consecutive_pause_count = 0

    @property
    def limit(self) -> int:
        """The current maximum number of concurrent calls."""
        return int(self._limit)

    async def acquire(self, *, has_priority: bool = False) -> float:
        """Wait for a free slot, and return the loop's time of the grant.

        Slots are granted in order of arrival, first to the calls that have priority.
        """
        waiter: asyncio.Future[float] = asyncio.get_running_loop().create_future()
        if has_priority:
            self._waiters.insert(self._priority_waiter_count, waiter)
            self._priority_waiter_count += 1
        else:
            self._waiters.append(waiter)
        self._wake_waiters()
        try:
            return await waiter
        except asyncio.CancelledError:
            if not waiter.cancelled():
                self.release()
            raise

    def release(self) -> None:
        """Free a slot."""
        self._in_flight_count -= 1
        self._wake_waiters()

    def record_success(self, latency: float) -> None:
        """Count a call that succeeded after `latency` seconds. Call this before `release`."""
        self.consecutive_pause_count = 0
        self._min_latency = min(self._min_latency, latency)
        is_saturated = self._in_flight_count + len(self._waiters) >= self.limit
        if self._is_in_slow_start and self._peak_in_flight_count >= INITIAL_LIMIT:
            # The first replies arrive together, before the calls that follow from them.
            is_saturated |= self._limit < INITIAL_LIMIT * (1 + _SLOW_START_INCREMENT_PER_CALL)
        may_grow = (
            not self._is_server_queueing
            and asyncio.get_running_loop().time() >= self._no_growth_until
        )
        if is_saturated and may_grow:
            self._grow_limit()
        self._sample_latencies.append(latency)
        if len(self._sample_latencies) >= self._sample_size:
            mean_latency = sum(self._sample_latencies) / len(self._sample_latencies)
            self._baseline_latency = min(
                self._baseline_latency * _BASELINE_GROWTH_PER_SAMPLE, mean_latency
            )
            self._is_server_queueing = (
                mean_latency > _QUEUEING_LATENCY_RATIO * self._baseline_latency
            )
            self._increment_per_sample *= 2
            self._sample_latencies.clear()
            self._sample_size = max(self.limit, _MIN_SAMPLE_SIZE)

    def record_throttling(self, start_time: float, server_delay: float | None) -> None:
        """Count a call that the server throttled. Call this before `release`.

        Args:
            start_time: The result of the call's `acquire`.
            server_delay: The seconds that the server asks to wait, if it states them.
        """
        now = asyncio.get_running_loop().time()
        delay = compute_retry_delay(self.consecutive_pause_count + 1, server_delay)
        # A long delay applies to every call, so none of those in flight count as accepted.
        other_in_flight_count = 0 if delay > MAX_BUCKET_DELAY_SECONDS else self._in_flight_count - 1
        if not other_in_flight_count:
            if now >= self._paused_until:
                self.consecutive_pause_count += 1
            self._paused_until = max(self._paused_until, now + delay)
        self._pacer.record_rejection(start_time, now)
        if server_delay is not None and self._is_rate_limited(start_time, other_in_flight_count):
            self._pacer.update_rate_estimate(now, delay)
            if self._pacer.has_estimate:
                self._restart_slow_start()
                return
        self._limit = self._reduced_limit = max(min(self.limit, other_in_flight_count), 1)
        if start_time > self._reduction_time:
            self._reduction_time = now
        self._sample_size = max(self.limit, _MIN_SAMPLE_SIZE)
        self._no_growth_until = max(self._no_growth_until, now + delay)
        self._increment_per_sample = _INCREMENT_AFTER_THROTTLING
        if not other_in_flight_count:
            self._restart_slow_start()
            self._peak_in_flight_count = 0

    def _is_rate_limited(self, start_time: float, other_in_flight_count: int) -> bool:
        """Return whether the number of concurrent calls cannot explain a rejection."""
        is_concurrency_known_accepted = (
            start_time > self._reduction_time and self.limit <= self._reduced_limit
        )
        return (
            not other_in_flight_count or is_concurrency_known_accepted or self._pacer.has_estimate
        )

    def _restart_slow_start(self) -> None:
        self._increment_per_sample = math.inf
        self._is_server_queueing = False

    def _grow_limit(self) -> None:
        if self._is_in_slow_start:
            increment: float = _SLOW_START_INCREMENT_PER_CALL
        else:
            increment = min(self._increment_per_sample / max(self._limit, _MIN_SAMPLE_SIZE), 1)
        previous_limit, self._limit = self.limit, min(self._limit + increment, self._max_limit)
        if self.limit > previous_limit:
            self._on_growth()

    def _wake_waiters(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiters and self._in_flight_count < self.limit:
            now = loop.time()
            is_spaced = self._should_space_start()
            start_time = max(
                self._paused_until,
                self._pacer.get_next_start_time(now),
                self._next_spaced_time if is_spaced else now,
            )
            if start_time > now:
                self._timer = self._timer or loop.call_at(start_time, self._handle_timer)
                return
            self._priority_waiter_count = max(self._priority_waiter_count - 1, 0)
            if not (waiter := self._waiters.popleft()).done():
                self._in_flight_count += 1
                self._pacer.record_start(now)
                waiter.set_result(now)
                if is_spaced:
                    self._spaced_start_count += 1
                    self._peak_in_flight_count = max(
                        self._peak_in_flight_count, self._in_flight_count
                    )
                    self._next_spaced_time = now + self._compute_start_spacing()

    def _should_space_start(self) -> bool:
        """Return whether the next call may be the first that the server rejects in slow start."""
        return self._is_in_slow_start and (
            self._in_flight_count >= self._peak_in_flight_count
            or self._spaced_start_count < _MIN_SPACED_START_COUNT
        )

    def _handle_timer(self) -> None:
        self._timer = None
        self._wake_waiters()

    def _compute_start_spacing(self) -> float:
        if self._min_latency == math.inf:
            return 0
        interval = self._min_latency * _SPACED_FRACTION_OF_LATENCY / self._limit
        return max(interval, _MIN_START_SPACING_SECONDS)

    @property
    def _is_in_slow_start(self) -> bool:
        return self._increment_per_sample == math.inf
