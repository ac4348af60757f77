"""The times at which calls may start, under a limit on requests or tokens a minute."""

import math
from collections import deque
from typing import NamedTuple

MAX_BUCKET_DELAY_SECONDS = 5.0
"""A server that asks for a longer delay counts calls in a sliding window, not in a token bucket."""
_HISTORY_SECONDS = 60.0
_MIN_BUCKET_SAMPLE_SIZE = 3
_INITIAL_BUCKET_EXCESS_FRACTION = 0.025
# A sliding window rejects the whole excess at once, and each rejection pauses all calls.
_INITIAL_WINDOW_EXCESS_FRACTION = 0.01
_DOUBLING_COUNT_IN_FIRST_PERIOD = 3
_MAX_DOUBLING_COUNT = 10
_MIN_PROBING_PERIOD_SECONDS = 3.0
_MAX_TIMER_DELAY_SECONDS = 0.02


class _Rejection(NamedTuple):
    time: float
    accepted_count: int
    """The number of calls that the server had accepted until then."""


class _RateLimit(NamedTuple):
    """An estimate that a server accepts `quota` calls in `period_seconds`."""

    quota: float
    period_seconds: float
    is_sliding_window: bool

    def count_doublings(self, age_seconds: float) -> float:
        """Return how often the excess has doubled, which is quadratic in the estimate's age."""
        period = min(max(self.period_seconds, _MIN_PROBING_PERIOD_SECONDS), _HISTORY_SECONDS)
        doubling_count = _DOUBLING_COUNT_IN_FIRST_PERIOD * (max(age_seconds, 0) / period) ** 2
        return min(doubling_count, _MAX_DOUBLING_COUNT)

    def compute_probing_quota(self, age_seconds: float) -> float:
        """Return the quota with the excess that reveals whether the limit has risen."""
        initial_fraction = (
            _INITIAL_WINDOW_EXCESS_FRACTION
            if self.is_sliding_window
            else _INITIAL_BUCKET_EXCESS_FRACTION
        )
        return self.quota * (1 + initial_fraction * math.exp2(self.count_doublings(age_seconds)))


class RequestPacer:
    """Estimates a server's rate limit from its rejections, and keeps the calls near it.

    A sliding window is full at a rejection, so the calls of the last minute are its quota, and the
    stated delay gives its period. A token bucket is empty at every rejection, so the calls between
    two of them give its rate. The pace exceeds the estimate by a small fraction that grows until
    the next rejection. Without one, the estimate is dropped within two periods.
    """

    def __init__(self) -> None:
        self._start_times: deque[float] = deque()
        self._rejections: deque[_Rejection] = deque()
        self._accepted_count = 0
        self._rejection_latency = 0.0
        self._rate_limit: _RateLimit | None = None
        self._resume_time = self._last_start_time = -math.inf

    @property
    def has_estimate(self) -> bool:
        """Whether calls are being paced."""
        return self._rate_limit is not None

    def get_next_start_time(self, now: float) -> float:
        """Return the earliest time at which another call may start."""
        if not (rate_limit := self._rate_limit):
            return now
        period_seconds = rate_limit.period_seconds
        quota = rate_limit.compute_probing_quota(now - self._resume_time)
        if not rate_limit.is_sliding_window:
            return self._last_start_time + period_seconds / quota
        # A burst is paced, so that only the initial excess is sent before a rejection arrives.
        burst_seconds = self._rejection_latency / _INITIAL_WINDOW_EXCESS_FRACTION
        interval = min(burst_seconds, period_seconds) / quota
        start_time = max(self._resume_time, self._last_start_time + interval)
        if len(self._start_times) < int(quota):
            return start_time
        return max(start_time, self._start_times[-int(quota)] + period_seconds)

    def record_start(self, now: float) -> None:
        """Count a call that starts. It counts as accepted until it is rejected."""
        # Intervals count from the scheduled time, so that late timers do not lower a high rate.
        self._last_start_time = max(self.get_next_start_time(now), now - _MAX_TIMER_DELAY_SECONDS)
        self._discard_old_starts(now)
        self._start_times.append(now)
        self._accepted_count += 1
        rate_limit, age_seconds = self._rate_limit, now - self._resume_time
        if rate_limit and rate_limit.count_doublings(age_seconds) == _MAX_DOUBLING_COUNT:
            self._rate_limit = None

    def record_rejection(self, start_time: float, now: float) -> None:
        """Count a call that started at `start_time`, and whose rejection has just arrived."""
        self._discard_old_starts(now)
        self._accepted_count -= 1
        self._rejection_latency = now - start_time
        if self._start_times:
            self._start_times.pop()
        rejections = self._rejections
        # Calls that were in flight together are one rejection, at the time of the first.
        is_concurrent = rejections and start_time <= rejections[-1].time
        time = rejections.pop().time if is_concurrent else now
        rejections.append(_Rejection(time, self._accepted_count))
        while len(rejections) > 2 and rejections[1].time < now - _HISTORY_SECONDS:
            rejections.popleft()

    def update_rate_estimate(self, now: float, delay_seconds: float) -> None:
        """Call this after `record_rejection`, for a rate limit that asks for `delay_seconds`."""
        if not self._start_times:
            self._rate_limit = None
        elif delay_seconds > MAX_BUCKET_DELAY_SECONDS:
            self._rate_limit = self._estimate_sliding_window(now, delay_seconds)
        elif self._rate_limit and self._rate_limit.is_sliding_window:
            # The server still counts calls that have just left the client's history.
            quota = max(self._rate_limit.quota, len(self._start_times))
            self._rate_limit = self._rate_limit._replace(quota=quota)
        else:
            self._rate_limit = self._estimate_token_bucket(delay_seconds)
        self._resume_time = now + delay_seconds

    def _estimate_sliding_window(self, now: float, delay_seconds: float) -> _RateLimit | None:
        """Return None for an isolated rejection, which can be an outage or another job's burst."""
        if len(self._rejections) < 2 or self._rejections[-2].time < now - 2 * _HISTORY_SECONDS:
            return None
        period_seconds = min(now + delay_seconds - self._start_times[0], _HISTORY_SECONDS)
        return _RateLimit(len(self._start_times), period_seconds, is_sliding_window=True)

    def _estimate_token_bucket(self, delay_seconds: float) -> _RateLimit:
        earliest, latest = self._rejections[0], self._rejections[-1]
        sample_size = latest.accepted_count - earliest.accepted_count
        if sample_size >= _MIN_BUCKET_SAMPLE_SIZE:
            return _RateLimit(sample_size, latest.time - earliest.time, is_sliding_window=False)
        # A vendor's bucket usually holds the calls of one minute.
        quota = max(len(self._start_times) * delay_seconds / _HISTORY_SECONDS, 1)
        return _RateLimit(quota, delay_seconds, is_sliding_window=False)

    def _discard_old_starts(self, now: float) -> None:
        while self._start_times and self._start_times[0] < now - _HISTORY_SECONDS:
            self._start_times.popleft()
