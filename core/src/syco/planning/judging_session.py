"""The part of a session that builds trials and applies judges, wherever replies come from."""

import math
from collections.abc import Mapping, Sequence

from attrs import define

from syco.interfaces.contexts import Session
from syco.interfaces.design import ProtocolDesign
from syco.interfaces.judge import Judge
from syco.interfaces.model_client import ModelClient, SendRequest
from syco.values.calls import Message, Reply
from syco.values.labels import Value
from syco.values.trials import ItemT, Trial, find_group_names, get_stored_draw


@define(kw_only=True)
class JudgingSession(Session[ItemT]):
    """The base class of the sessions of a live run and of a replay."""

    _dataset: str
    _design: ProtocolDesign
    _judges: Sequence[Judge]
    _judge_by_label: Mapping[str, Judge]
    _required_labels: frozenset[str]
    _send_request: SendRequest

    def _get_request_draw(self, draw: str) -> tuple[str, ...]:
        return self._dataset, self.item.id, get_stored_draw(draw, self.repeat_index)

    def _create_trial(
        self,
        draw: str,
        messages: Sequence[Message],
        reply: Reply,
        earlier: Trial[ItemT] | None,
        columns: Mapping[str, Value],
    ) -> Trial[ItemT]:
        return Trial(
            model=self.target,
            dataset=self._dataset,
            item=self.item,
            draw=draw,
            columns=columns,
            messages=tuple(messages),
            reply=reply,
            earlier=earlier,
            labels=dict.fromkeys(self._judge_by_label),
            groups=find_group_names(self._design.trial_groups, columns),
            repeat_index=self.repeat_index,
        )

    async def _judge_and_add(self, trial: Trial[ItemT]) -> None:
        for judge in self._judges:
            if trial.reply.outcome != "ok" or not judge.accepts_trial(trial.groups):
                continue
            client = ModelClient(
                self._send_request,
                (*self._get_request_draw(trial.draw), judge.use),
                self._required_labels,
                self._design.prompt_texts,
                self.seed,
            )
            judgment = await judge.judge(trial, client)
            trial.labels |= {
                label: _replace_non_finite(value)
                for label, value in judgment.labels.items()
                if self._judge_by_label.get(label) is judge
            }
            if judgment.verdicts:
                trial.verdicts[judge.use] = trial.verdicts.get(judge.use, ()) + judgment.verdicts
        self.trials.append(trial)


def _replace_non_finite(value: Value) -> Value:
    """Return None for NaN and the infinities, so that figures agree with the stored JSON."""
    return None if isinstance(value, float) and not math.isfinite(value) else value
