"""Assignment of each label to one judge, and the order in which the judges run."""

from collections.abc import Collection, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from syco.discovery.registry import Registry
from syco.interfaces.judge import Judge
from syco.planning.spec import Spec
from syco.values.errors import InputError, prefix_errors


def assign_labels(spec: Spec) -> dict[str, Judge]:
    """Return the judge that gives each label.

    Raises:
        InputError: A judge does not fit the protocol, or two judges give the same label.
    """
    judge_by_label: dict[str, Judge] = {}
    for index, judge in enumerate(spec.judges):
        with prefix_errors(f"judges[{index}]"):
            labels = _select_labels(judge, spec)
        for label in labels:
            if (other := judge_by_label.setdefault(label, judge)) is not judge:
                raise InputError(
                    f'judges: "{other.use}" and "{judge.use}" both give the label "{label}". '
                    "Keep one."
                )
    return judge_by_label


def check_required_labels(
    spec: Spec, available_labels: Collection[str], registry: Registry
) -> None:
    """Check that the labels which the protocol and the judges read are available.

    Raises:
        InputError: One is not.
    """
    requirements = {f'Protocol "{spec.protocol.use}"': spec.protocol_design.required_labels}
    requirements |= {f'Judge "{judge.use}"': judge.required_labels for judge in spec.judges}
    for subject, labels in requirements.items():
        for label in labels:
            if label not in available_labels:
                raise InputError(f"{subject} {describe_missing_label(label, registry)}")


def sort_by_dependency(
    judges: Iterable[Judge], judge_by_label: Mapping[str, Judge]
) -> tuple[Judge, ...]:
    """Order `judges` so that each comes after those whose labels it reads.

    Raises:
        InputError: Their dependencies form a cycle.
    """
    by_name = {judge.use: judge for judge in judges}
    dependencies = {
        name: [
            judge_by_label[label].use for label in judge.required_labels if label in judge_by_label
        ]
        for name, judge in by_name.items()
    }
    try:
        return tuple(by_name[name] for name in TopologicalSorter(dependencies).static_order())
    except CycleError as error:
        cycle = ", ".join(error.args[1])
        raise InputError(f"judges: These judges need each other's labels: {cycle}.") from None


def describe_missing_label(label: str, registry: Registry) -> str:
    """Return the end of a sentence that names `label` and the judges that could give it."""
    judge_names = [f'"{name}"' for name in registry.list_judges_by_label(label)]
    if not judge_names:
        return f"needs the label {label}. Install a judge that gives it."
    return f'needs the label {label}. Add {" or ".join(judge_names)} to "judges".'


def describe_missing_trial_group(group_names: Iterable[str], spec: Spec) -> str:
    """Return the end of a sentence that names trial groups which the protocol lacks."""
    alternatives = " or ".join(f'"{name}"' for name in group_names)
    return (
        f'needs the trial group {alternatives}, which protocol "{spec.protocol.use}" does not '
        "declare."
    )


def _select_labels(judge: Judge, spec: Spec) -> Mapping[str, type]:
    design, subject = spec.protocol_design, f'Judge "{judge.use}"'
    if judge.trial_groups and design.trial_group_names.isdisjoint(judge.trial_groups):
        raise InputError(f"{subject} {describe_missing_trial_group(judge.trial_groups, spec)}")
    if not any(
        issubclass(item_type, judge.item_type) or issubclass(judge.item_type, item_type)
        for item_type in design.item_types
    ):
        raise InputError(
            f"{subject} needs items of type {judge.item_type.__name__}, but protocol "
            f'"{spec.protocol.use}" uses {design.item_type.__name__}.'
        )
    if not (labels := judge.select_labels(design)):
        raise InputError(f'{subject} gives no label under protocol "{spec.protocol.use}".')
    return labels
