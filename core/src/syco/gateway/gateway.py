"""The entry point of every model call: the store first, then a bounded number of attempts."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NoReturn

from attrs import evolve

from syco.gateway.batch_scheduler import BatchScheduler
from syco.gateway.call_key import compute_call_key, serialize_identity
from syco.gateway.checkpoint_guard import CheckpointGuard
from syco.gateway.concurrency_limiter import ConcurrencyLimiter
from syco.gateway.dispatcher import CompletedCall, ModelDispatcher
from syco.gateway.reasoning import add_reasoning_instruction, separate_reasoning
from syco.gateway.retries import call_with_retries
from syco.gateway.state import GatewayState
from syco.interfaces.provider import Provider
from syco.values.calls import Message, Reply, Request
from syco.values.errors import CallFailed, PromptTooLong, RunStopped, TryAgain

logger = logging.getLogger(__name__)


class Gateway:
    """Answers requests from the store, or else sends them and stores their replies.

    Args:
        models: The open providers, by name.
        identities: The JSON identity under which each model's calls are stored.
        state: The run's shared state.
    """

    def __init__(
        self, models: Mapping[str, Provider], identities: Mapping[str, Any], state: GatewayState
    ) -> None:
        self._state = state
        self._dispatchers: dict[str, ModelDispatcher] = {}
        self._batch_schedulers: dict[str, BatchScheduler] = {}
        self._pending_calls: dict[bytes, asyncio.Event] = {}
        self._failed_replies: dict[bytes, Reply] = {}
        # For each row of the store, the model whose usage includes it.
        self._model_by_row_id: list[ModelDispatcher | None] = []
        self._growth_listeners: list[Callable[[], None]] = []
        limiters = _create_limiters(models, self._notify_growth_listeners)
        guards: dict[str, CheckpointGuard] = {}
        for name, provider in models.items():
            identity = serialize_identity(identities[name])
            if identity not in guards:
                guards[identity] = CheckpointGuard(identity, provider, state.store)
            self._dispatchers[name] = dispatcher = ModelDispatcher(
                name=name,
                identity=identity,
                provider=provider,
                limiter=limiters[name],
                checkpoint_guard=guards[identity],
                state=state,
            )
            if identity not in self._batch_schedulers and (batch_api := provider.get_batch_api()):
                self._batch_schedulers[identity] = BatchScheduler(dispatcher, batch_api)

    def close(self) -> None:
        """Stop polling batch jobs. They stay stored, and a resumed run collects them."""
        for scheduler in self._batch_schedulers.values():
            scheduler.cancel_tasks()

    def get_concurrency_limit(self, model_name: str) -> int:
        """Return the current maximum number of concurrent calls to a model."""
        return self._dispatchers[model_name].limiter.limit

    def add_growth_listener(self, listener: Callable[[], None]) -> None:
        """Call `listener` whenever the concurrency limit of a model grows."""
        self._growth_listeners.append(listener)

    def _notify_growth_listeners(self) -> None:
        for listener in self._growth_listeners:
            listener()

    def serialize_usage(self) -> dict[str, dict[str, Any]]:
        """Return "usage" of `results.json`: the calls, tokens, cost and notes of each model."""
        usage = {}
        for name, dispatcher in self._dispatchers.items():
            usage[name] = dispatcher.usage_counter.serialize()
            if rejections := dispatcher.failure_monitor.describe_rejections():
                usage[name]["notes"].append(rejections)
        return usage

    def check_rejection_rates(self, item_count: int) -> None:
        """Request a stop if a model rejected nearly all prompts of a run of `item_count` items."""
        for dispatcher in self._dispatchers.values():
            try:
                dispatcher.failure_monitor.check_final_rejection_rate(item_count)
            except RunStopped as error:
                dispatcher.request_stop(error)

    async def send_request(
        self, model_name: str, request: Request, *, call_ids: set[int] | None = None
    ) -> Reply:
        """Return the reply of a model to `request`, with its reasoning separated.

        The reply's outcome is "error" if the prompt was rejected or every attempt failed. If the
        run must stop, this sets `stop_reason` and waits to be cancelled.

        Args:
            model_name: The model's name in the spec.
            request: The conversation to continue.
            call_ids: A set to which the row id of the stored call is added.
        """
        dispatcher = self._dispatchers[model_name]
        is_prompted = request.wants_chain and dispatcher.provider.chain == "prompted"
        request = _apply_model_settings(request, dispatcher.provider, is_prompted=is_prompted)
        key = compute_call_key(dispatcher.identity, request)
        if key in self._pending_calls:
            await self._pending_calls[key].wait()
        if key in self._failed_replies:
            return self._failed_replies[key]
        # An item's other calls wait for its first. If that were queued last, many items would
        # start and end together, and their CPU work would delay the calls.
        has_priority = not call_ids
        if call := dispatcher.find_stored_call(key):
            if logger.isEnabledFor(logging.DEBUG):
                logger.debug("%s: %s: read from the store", model_name, "/".join(request.draw))
            self._count_call(dispatcher, request, call, was_stored=True)
        elif call := await self._send_new_request(
            dispatcher, key, request, has_priority=has_priority
        ):
            self._count_call(dispatcher, request, call, was_stored=False)
        else:
            return self._failed_replies[key]
        if call_ids is not None:
            call_ids.add(call.row_id)
        return separate_reasoning(
            call.reply, prompted=is_prompted, prompt_texts=request.prompt_texts
        )

    async def _send_new_request(
        self, dispatcher: ModelDispatcher, key: bytes, request: Request, *, has_priority: bool
    ) -> CompletedCall | None:
        """Return the call, or else add its failure to `_failed_replies` and return None."""
        monitor = dispatcher.failure_monitor

        def handle_retry(error: TryAgain, attempt_number: int, delay: float) -> None:
            monitor.record_retry(key, error, attempt_number)
            dispatcher.log_retry(error, attempt_number, delay)

        self._pending_calls[key] = asyncio.Event()
        monitor.pending_count += 1
        call = None
        try:
            try:
                attempt = partial(
                    self._attempt_call, dispatcher, key, request, has_priority=has_priority
                )
                call = await call_with_retries(attempt, handle_retry)
            except CallFailed as error:
                self._record_failure(dispatcher, key, request, error)
        except RunStopped as error:
            await _stop_run(dispatcher, error)
        monitor.record_call_end(key)
        self._pending_calls.pop(key).set()
        return call

    async def _attempt_call(
        self, dispatcher: ModelDispatcher, key: bytes, request: Request, *, has_priority: bool
    ) -> CompletedCall:
        scheduler = self._batch_schedulers.get(dispatcher.identity)
        if scheduler and scheduler.is_scheduled(key):
            return await scheduler.wait_for_call(key, request)
        if scheduler and dispatcher.provider.batched:
            async with self._state.budget.reserve_cost(
                dispatcher.name, dispatcher.provider, request
            ):
                return await scheduler.wait_for_call(key, request)
        return await dispatcher.send_once(key, request, has_priority=has_priority)

    def _record_failure(
        self, dispatcher: ModelDispatcher, key: bytes, request: Request, error: CallFailed
    ) -> None:
        state, monitor = self._state, dispatcher.failure_monitor
        message = state.redactor.redact_text(str(error))
        self._failed_replies[key] = Reply(outcome="error", detail=message)
        if isinstance(error, TryAgain):
            monitor.record_exhausted_retries(error)
            state.progress.record_failure(f"{dispatcher.name}: {message}")
            return
        if state.tolerates_long_prompts and isinstance(error, PromptTooLong):
            monitor.record_tolerated_rejection(key, message)
            return
        concurrent_count = monitor.pending_count
        if not dispatcher.provider.batched:
            concurrent_count = min(concurrent_count, dispatcher.limiter.limit)
        is_new = state.store.add_rejection(key)
        monitor.record_rejection(
            key, request, message, is_new=is_new, in_flight_count=concurrent_count - 1
        )
        state.progress.log_frequent_notice(
            f"{dispatcher.name}: {'/'.join(request.draw)}: the prompt was rejected: {message}"
        )

    def _count_call(
        self,
        dispatcher: ModelDispatcher,
        request: Request,
        call: CompletedCall,
        *,
        was_stored: bool,
    ) -> None:
        """Add `call` to the usage once, however many trials or model names share it."""
        reply, counter, owners = call.reply, dispatcher.usage_counter, self._model_by_row_id
        dispatcher.failure_monitor.record_reply(was_stored=was_stored)
        for note in (*reply.notes, *dispatcher.provider.get_request_notes(request)):
            if note not in counter.notes:
                counter.notes.add(note)
                self._state.progress.log_notice(f"{dispatcher.name}: {note}")
        if reply.served_by:
            counter.served_by.add(reply.served_by)

        owners.extend([None] * (call.row_id + 1 - len(owners)))
        if owner := owners[call.row_id]:
            # The first name in alphabetical order has the call, whichever name asked first.
            if owner.name <= dispatcher.name:
                return
            owner.usage_counter.add_call(reply.usage, owner.compute_cost(reply), count=-1)
        elif was_stored:
            self._state.progress.stored_call_count += 1
        owners[call.row_id] = dispatcher
        counter.add_call(reply.usage, call.cost)


def _create_limiters(
    models: Mapping[str, Provider], on_growth: Callable[[], None]
) -> dict[str, ConcurrencyLimiter]:
    """Models with one rate limit key share a limiter, which has the lowest of their limits."""
    names_by_key: dict[object, list[str]] = {}
    for name, provider in models.items():
        names_by_key.setdefault(provider.get_rate_limit_key() or (name,), []).append(name)
    limiters: dict[str, ConcurrencyLimiter] = {}
    for names in names_by_key.values():
        limits = (models[name].concurrency or models[name].default_concurrency for name in names)
        limiter = ConcurrencyLimiter(min(filter(None, limits), default=None), on_growth)
        limiters |= dict.fromkeys(names, limiter)
    return limiters


def _apply_model_settings(request: Request, provider: Provider, *, is_prompted: bool) -> Request:
    messages = (
        add_reasoning_instruction(request.messages, request.prompt_texts)
        if is_prompted
        else request.messages
    )
    if provider.system:
        messages = (Message("system", provider.system), *messages)
    temperature = request.temperature if provider.temperature is None else provider.temperature
    if messages is request.messages and temperature is request.temperature:
        return request
    return evolve(request, messages=messages, temperature=temperature)


async def _stop_run(dispatcher: ModelDispatcher, reason: RunStopped) -> NoReturn:
    dispatcher.request_stop(reason)
    # Raising would cancel the item's other calls. The runner first waits for them to be stored.
    while True:
        await asyncio.get_running_loop().create_future()
