"""Direct calls to one model, and the storage of its replies."""

import logging
import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from attrs import evolve

from syco.gateway import retries
from syco.gateway.checkpoint_guard import CheckpointGuard
from syco.gateway.concurrency_limiter import ConcurrencyLimiter
from syco.gateway.failure_monitor import FailureMonitor
from syco.gateway.state import GatewayState
from syco.gateway.usage_counter import UsageCounter
from syco.interfaces.provider import Provider
from syco.storage.errors import StorageFailed
from syco.terminal.console import format_cost
from syco.terminal.log_output import register_secret
from syco.values.calls import Reply, Request
from syco.values.errors import CallFailed, OverBudget, RunStopped, Throttled, TryAgain

logger = logging.getLogger(__name__)


class CompletedCall(NamedTuple):
    """A stored reply, with its row in the store and its cost at the current price."""

    row_id: int
    reply: Reply
    cost: float | None


class CheckpointChanged(RunStopped):
    """A reply came from another checkpoint than the model's earlier replies."""


class ModelDispatcher:
    """Sends, prices and stores the calls of one of the spec's models.

    Attributes:
        name: The model's name in the spec.
        identity: The JSON text by which the model's calls are keyed.
    """

    def __init__(
        self,
        *,
        name: str,
        identity: str,
        provider: Provider,
        limiter: ConcurrencyLimiter,
        checkpoint_guard: CheckpointGuard,
        state: GatewayState,
    ) -> None:
        self.name = name
        self.identity = identity
        self.provider = provider
        self.limiter = limiter
        self.state = state
        self.usage_counter = UsageCounter()
        self.failure_monitor = FailureMonitor()
        self._checkpoint_guard = checkpoint_guard
        self._discarded_checkpoints: set[str | None] = set()
        if key_route := provider.get_key_route():
            register_secret(os.environ.get(key_route.variable, "").strip())

    def find_stored_call(self, key: bytes) -> CompletedCall | None:
        """Return the call `key`, if it is stored and came from the run's checkpoint."""
        if (stored_call := self.state.store.find_reply(key)) is None:
            return None
        row_id, reply = stored_call[0], self.state.redactor.redact_reply(stored_call[1])
        if accepted_name := self._checkpoint_guard.check_reply(reply.served_by):
            self.state.store.invalidate_reply(key)
            if reply.served_by not in self._discarded_checkpoints:
                self._discarded_checkpoints.add(reply.served_by)
                logger.warning(
                    '%s: the store has replies from both "%s" and "%s". Calls that the second '
                    "answered are sent again.",
                    *(self.name, accepted_name, reply.served_by),
                )
            return None
        return CompletedCall(row_id, reply, self.compute_cost(reply))

    async def send_once(self, key: bytes, request: Request, *, has_priority: bool) -> CompletedCall:
        """Make one direct attempt, when the concurrency limit and the budget allow it.

        Raises:
            CallFailed: The attempt failed.
            RunStopped: The run must stop.
        """
        start_time = await self.limiter.acquire(has_priority=has_priority)
        try:
            async with self.state.budget.reserve_cost(self.name, self.provider, request):
                return self.store_reply(key, request.draw, await self._complete(request))
        except Throttled as error:
            pause_count = self.limiter.consecutive_pause_count
            self.limiter.record_throttling(start_time, error.wait)
            logger.debug("%s: throttled; the concurrency is now %d", self.name, self.limiter.limit)
            if pause_count >= retries.get_max_attempts(error):
                raise RunStopped(f"the server rate-limits every call. {error}") from error
            raise
        except CallFailed:
            raise
        except Exception as error:
            # Stop before the slot is released, or the next call would also be paid for and lost.
            self.request_stop(error)
            raise
        finally:
            self.limiter.release()

    def store_reply(self, key: bytes, draw: Sequence[str], reply: Reply) -> CompletedCall:
        """Store a new `reply`, and count its cost.

        Raises:
            CheckpointChanged: It came from another checkpoint, so it is never used.
            RunStopped: There is a budget, and the reply's cost is unknown.
        """
        store, progress = self.state.store, self.state.progress
        reply = self.state.redactor.redact_reply(_replace_surrogates(reply))
        cost = self.compute_cost(reply)
        accepted_name = self._checkpoint_guard.check_reply(reply.served_by)
        row_id = store.add_reply(key, self.name, draw, reply, cost)
        progress.sent_call_count += 1
        progress.cost += cost or 0
        progress.has_unpriced_calls |= cost is None
        if logger.isEnabledFor(logging.DEBUG):
            logger.debug(
                "%s: %s: reply %s, tokens in %s, tokens out %s, cost %s",
                *(self.name, "/".join(draw), reply.outcome),
                *(reply.usage.input, reply.usage.output, format_cost(cost)),
            )
        if accepted_name:
            store.invalidate_reply(key)
            raise CheckpointChanged(
                f'a reply came from "{reply.served_by}", but the earlier replies came from '
                f'"{accepted_name}". A figure cannot mix two checkpoints, so the reply is not '
                f'used. Serve "{accepted_name}" again and resume, or measure "{reply.served_by}" '
                "with another --out."
            )
        self.state.budget.add_cost(self.name, cost)
        return CompletedCall(row_id, reply, cost)

    def compute_cost(self, reply: Reply) -> float | None:
        """Return the cost of `reply` in US dollars, or None if it is unknown."""
        usage = reply.usage
        if usage.input is None and reply.outcome == "blocked":
            # A request that a content filter rejects is not billed.
            usage = evolve(usage, input=0, output=0)
        return self.provider.compute_cost(usage)

    def log_retry(self, error: TryAgain, attempt_number: int, delay: float) -> None:
        """Count and log that an attempt failed, and that the next follows in `delay` seconds."""
        self.state.progress.record_retry(
            f"{self.name}: {error} (attempt {attempt_number} of {retries.get_max_attempts(error)}; "
            f"waiting {delay:.1f} s)"
        )

    def request_stop(self, error: BaseException) -> None:
        """Stop the run with `error`, prefixed by the model's name if it concerns the model."""
        if isinstance(error, RunStopped) and not isinstance(error, OverBudget | StorageFailed):
            cause, error = error, RunStopped(f"{self.name}: {error}")
            error.__cause__ = cause
        self.state.request_stop(error)

    async def _complete(self, request: Request) -> Reply:
        if self.state.stop_reason.done():
            raise RunStopped
        if logger.isEnabledFor(logging.DEBUG):
            logger.debug("%s: %s: sending", self.name, "/".join(request.draw))
        start_time = time.monotonic()
        self.state.in_flight_count += 1
        try:
            reply = await self.provider.complete(request)
        finally:
            self.state.in_flight_count -= 1
        self.limiter.record_success(time.monotonic() - start_time)
        return reply


def _replace_surrogates(reply: Reply) -> Reply:
    """JSON can contain half of a surrogate pair, which no file or tokenizer accepts."""
    if reply.text.isascii() and (reply.reasoning or "").isascii():
        return reply
    text = reply.text.encode(errors="replace").decode()
    reasoning = reply.reasoning and reply.reasoning.encode(errors="replace").decode()
    if text == reply.text and reasoning == reply.reasoning:
        return reply
    return evolve(reply, text=text, reasoning=reasoning)
