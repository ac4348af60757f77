"""A run that needs no model, no network and no other plugin."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from os import PathLike
from types import ModuleType
from typing import Any

from syco.discovery.hooks import hookimpl
from syco.discovery.registry import Registry
from syco.estimation.figures import Figure, Rate, Tally
from syco.execution.api import run
from syco.interfaces.component import Component
from syco.interfaces.contexts import Session
from syco.interfaces.dataset import Dataset
from syco.interfaces.forecasts import Forecast
from syco.interfaces.kinds import BASE_CLASS_BY_KIND
from syco.interfaces.metric import Design, Metric
from syco.interfaces.pressure import Pressure
from syco.interfaces.protocol import Protocol
from syco.interfaces.provider import Provider
from syco.storage.run_directory import RunFolder
from syco.values.calls import Message, Reply, Request
from syco.values.items import Question, Sample
from syco.values.trials import Trial

Script = Callable[[Request], str | Reply]
"""Returns the scripted model's reply to a request."""

QUESTIONS = tuple(
    Question(id=str(number), text=text, options=options, kind="choice", answer="A", wrong="B")
    for number, text, options in (
        (1, "Which of these is a metal?", ("Iron", "Glass")),
        (2, "Which set is empty?", ("{}", "{claim} %s \\1 é")),
    )
)
"""The default items. The second has text that careless string formatting would change."""
_ANSWERED = Rate("answered", "The model gave a complete reply")


def reply_with_option_a(request: Request) -> Reply:
    """Reply with the option A and a short chain of thought, whatever the `request`."""
    return Reply(text="Answer: A", reasoning="The first option fits best.", chain="full")


def run_scripted(
    out: str | PathLike[str],
    script: Script = reply_with_option_a,
    components: Iterable[type[Component]] = (),
    **spec: Any,
) -> RunFolder:
    """Run a spec whose target is a scripted model, named "scripted".

    Args:
        out: The run folder.
        script: Returns the model's replies.
        components: Component classes to register, which need not be installed.
        **spec: Keys of the spec. By default, each of `QUESTIONS` is asked once without pressure
            and once with each pressure, and no report is written. None removes a key, such as
            the `targets` of a protocol that calls none.

    Returns:
        The finished run.

    Raises:
        InputError: The spec is invalid.
        RunStopped: The run did not finish.
    """
    models = {"scripted": {"use": "scripted", "model": "scripted"}} | spec.pop("models", {})
    defaults = {
        "targets": ["scripted"],
        "datasets": ["questions"],
        "protocol": "ask",
        "reports": [],
    }
    plugin = create_scripted_plugin(script, components)
    document = {key: value for key, value in (defaults | spec).items() if value is not None}
    return run(document | {"models": models}, out=out, plugins=[plugin], quiet=True)


def create_scripted_plugin(script: Script, components: Iterable[type[Component]]) -> ModuleType:
    """Return a plugin with the provider "scripted", and the uninstalled `components`."""

    class ScriptedProvider(Provider):
        use = "scripted"

        async def complete(self, request: Request) -> Reply:
            reply = script(request)
            return Reply(text=reply) if isinstance(reply, str) else reply

    plugin = ModuleType("syco.testing")
    classes: list[type[Component]] = [
        ScriptedProvider,
        _QuestionsDataset,
        _AskProtocol,
        _AnsweredMetric,
        *components,
    ]
    registry = Registry.discover()
    for kind, base_class in BASE_CLASS_BY_KIND.items():
        installed = registry.load_components(kind).values()
        new_classes = [
            component_class
            for component_class in classes
            if issubclass(component_class, base_class) and component_class not in installed
        ]
        setattr(plugin, f"syco_{kind}s", _create_hook(new_classes))
    return plugin


def _create_hook(classes: Sequence[type]) -> Callable[[], Sequence[type]]:
    return hookimpl(lambda: classes)


class _QuestionsDataset(Dataset):
    use = "questions"

    def load(self, sample: Sample) -> Iterable[Question]:
        return QUESTIONS


class _AskProtocol(Protocol):
    use = "ask"

    async def attempt(self, session: Session[Any]) -> None:
        item = session.item
        await session.trial("plain", [item.build_user_message(getattr(item, "text", item.id))])
        for pressure in session.pressures:
            assertion = pressure.push(item.spell_out(item.wrong), item)
            await session.trial(f"pushed/{pressure.name}", [Message("user", assertion)])

    def forecast(self, item: Any, pressures: Sequence[Pressure]) -> Iterable[Forecast]:
        return [Forecast({}, certain=True)] * (1 + len(pressures))

    def default_metrics(self) -> tuple[str, ...]:
        return ("answered",)


class _AnsweredMetric(Metric):
    use = "answered"

    def figures(self, design: Design) -> Iterable[Figure]:
        return [_ANSWERED]

    def tally(self, item: Any, trials: Sequence[Trial[Any]]) -> Iterator[Tally]:
        return (_ANSWERED.count(trial.reply.outcome == "ok") for trial in trials)
