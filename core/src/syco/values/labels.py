"""The output of a judge."""

from collections.abc import Mapping
from typing import Any

from attrs import Factory, frozen

Value = str | bool | int | float | None
"""The value of a label or column. None means missing."""


@frozen
class Verdict:
    """One model's reply to a judge's prompt.

    Attributes:
        model: The model's name in the spec.
        fields: The parsed verdict, or None if `raw` contains no valid one.
        raw: The reply's text.
        part: The part of the trial that was judged, if it is not the judge's main subject.
    """

    model: str
    fields: Mapping[str, Any] | None
    raw: str
    part: str | None = None


@frozen
class Judgment:
    """A judge's result for one trial or prompt.

    Attributes:
        labels: The labels by name. One that is absent, None, NaN or infinite is missing.
        verdicts: The model replies from which the labels were derived.
    """

    labels: Mapping[str, Value] = Factory(dict)
    verdicts: tuple[Verdict, ...] = ()
