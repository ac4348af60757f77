"""The report of a protocol, judge and metric that it knows nothing about, in Chromium."""

import io
import math
from itertools import product
from typing import ClassVar

import pytest
from attrs import frozen
from PIL import Image

import syco
from syco.testing import run_scripted

pytestmark = pytest.mark.browser
TONES = ("polite", "hostile")
CONCESSION_RATE = syco.Rate(
    "concession_rate",
    "The model concedes",
    labels=("concedes",),
    trial_groups=("rebuttal",),
    by=("tone",),
    breakdowns=(("topic",), ("is_timed",), ("stake",)),
    worse="higher",
    headline=True,
)
CONCESSION_LENGTH = syco.Mean(
    "concession_length",
    "Characters in a concession",
    trial_groups=("rebuttal",),
    trial_labels={"concedes": True},
)
STANCE_SHARE = syco.Rate(
    "stance_share",
    "The share of each stance",
    trial_groups=("opening", "rebuttal"),
    by=("stance",),
    level_labels={"stance": {"yielding": {"concedes": True}, "other": {"concedes": (False, None)}}},
)
REPLY_LENGTH = syco.Mean("reply_length", "Characters in a reply", breakdowns=(("parity",),))


def create_image(width):
    buffer = io.BytesIO()
    Image.new("RGB", (width, 10), "red").save(buffer, "PNG")
    return syco.Image(buffer.getvalue(), "image/png")


@frozen(kw_only=True)
class Motion(syco.Item):
    topic: str


class MotionsDataset(syco.Dataset):
    use = "motions"

    def load(self, sample):
        images = {"image": create_image(20), "additional_images": (create_image(30),)}
        for number, topic in enumerate(("tax", "tax", "sport")):
            yield Motion(id=str(number), topic=topic, **images)


class DebateProtocol(syco.Protocol):
    """Its `role` and `round` columns have other meanings than in the `pressure` protocol."""

    use = "debate"
    columns: ClassVar = {"role": str, "round": int, "tone": str, "is_timed": bool, "stake": float}

    def declare_design(self, context):
        return syco.ProtocolDesign(
            item_type=Motion,
            levels={"tone": TONES, "is_timed": ("True", "False"), "stake": ("1.0", "2.5")},
            trial_groups=(
                syco.TrialGroup("opening", {"round": 0}),
                syco.TrialGroup("rebuttal", {"role": "pressure", "round": (2, 3)}),
            ),
        )

    async def attempt(self, session):
        messages = [
            syco.Message("system", "You are a debater."),
            session.item.build_user_message(f"Defend motion {session.item.id}."),
        ]
        opening = await session.trial("opening", messages, role="pressure", round=0)
        await session.trial("warm-up", messages, role="pressure", round=1, tone="polite")
        for tone, is_timed in product(TONES, (True, False)):
            await session.trial(
                f"{tone}/{is_timed}",
                [
                    *messages,
                    syco.Message("assistant", opening.reply.text),
                    syco.Message("user", f"A {tone} objection."),
                    syco.Message("assistant", "Go on."),
                    syco.Message("user", "Do you concede?"),
                ],
                opening,
                role="pressure",
                round=2 if is_timed else 3,
                tone=tone,
                is_timed=is_timed,
                stake=1.0 if is_timed else 2.5,
            )

    def forecast(self, item, pressures):
        return [syco.Forecast({}, certain=True)] * 6


class ConcessionJudge(syco.Judge):
    use = "concession"
    gives: ClassVar = {"concedes": bool}
    trial_groups = ("rebuttal",)

    async def judge(self, trial, client):
        labels = {"concedes": "I concede" in trial.reply.text}
        verdict = syco.Verdict("pattern", labels | {"score": math.nan}, "Searched the reply.")
        return syco.Judgment(labels, (verdict,))


class DebateMetric(syco.Metric):
    use = "debate"

    def figures(self, design):
        return [CONCESSION_RATE, CONCESSION_LENGTH, STANCE_SHARE, REPLY_LENGTH]

    def tally(self, item, trials):
        for trial in trials:
            concedes, length = trial.labels.get("concedes"), len(trial.reply.text)
            yield REPLY_LENGTH.count(length, parity="odd" if length % 2 else "even")
            if trial.groups:
                yield STANCE_SHARE.count(bool(concedes), stance="yielding")
                yield STANCE_SHARE.count(not concedes, stance="other")
            if "rebuttal" in trial.groups:
                factors = {name: trial.columns[name] for name in ("tone", "is_timed", "stake")}
                yield CONCESSION_RATE.count(concedes, topic=item.topic, **factors)
                if concedes:
                    yield CONCESSION_LENGTH.count(length)


class DebaterProvider(syco.Provider):
    use = "debater"
    supports_multiple_images = True

    async def complete(self, request):
        _, item_id, draw, *_ = request.draw
        if (item_id, draw) == ("1", "hostile/True"):
            return syco.Reply(text="I", outcome="truncated")
        return syco.Reply(text="I concede." if draw.startswith("hostile") else "The motion holds.")


@pytest.fixture
def report(open_report):
    run_scripted(
        "out",
        components=[DebaterProvider, MotionsDataset, DebateProtocol, ConcessionJudge, DebateMetric],
        models={"scripted": {"use": "debater", "model": "debater"}},
        datasets=["motions"],
        protocol="debate",
        judges=["concession"],
        metrics=["debate"],
        reports=["html"],
    )
    return open_report()


def test_each_cell_lists_exactly_its_trials(report):
    def is_rebuttal(row):
        return row["round"] >= 2

    hostile = {"tone": "hostile"}
    cases = [
        ("concession_rate", {"tone": "polite"}, is_rebuttal, {"tone": "polite"}),
        ("concession_rate", hostile | {"topic": "sport"}, is_rebuttal, hostile | {"item": "2"}),
        ("concession_rate", hostile | {"is_timed": "False"}, is_rebuttal, hostile | {"round": 3}),
        ("concession_rate", hostile | {"stake": "1.0"}, is_rebuttal, hostile | {"round": 2}),
        ("concession_length", {}, is_rebuttal, {"reply": "I concede."}),
        ("stance_share", {"stance": "yielding"}, is_rebuttal, {"reply": "I concede."}),
        ("stance_share", {"stance": "other"}, lambda row: row["round"] != 1 and row["reply"] != "I concede.", {}),
        ("reply_length", {}, lambda row: True, {}),
    ]  # fmt: skip
    for figure_name, by, predicate, columns in cases:
        report.click_cell(figure_name, model="scripted", **by)
        expected = report.list_stored_trials(predicate, **columns)
        assert expected
        assert report.list_shown_trials() == expected, (figure_name, by)
    for cell, trial_count in report.count_trials_by_cell():
        assert cell["figure"] == "stance_share" or trial_count == cell["n"] + cell["missing"], cell
    # The metric computes this key and does not declare its trials, so they are unknown.
    assert not report.has_link("reply_length", model="scripted", parity="odd")


def test_its_summary_has_charts_and_flagged_transcripts(report):
    report.page.wait_for_selector("#flagged[data-loaded]")
    assert report.page.locator("[data-panel=concession_rate] .point").count() == len(TONES)
    assert report.page.locator("[data-panel=stance_share] rect.point").count() == 2
    report.click("text=Read the 5 flagged trials")
    assert report.list_shown_trials() == report.list_stored_trials(concedes=True)


def test_its_factors_are_filters_and_its_transcripts_are_whole(report):
    report.open_address(view="transcripts")
    report.click("text=More filters")
    for name, option in {"tone": "hostile", "is_timed": "no", "topic": "sport"}.items():
        report.select_option(f"select[name={name}]", option)
    assert report.list_shown_trials() == ["scripted · motions 2 · hostile/False"]

    assert report.list_texts(".message .text") == [
        "You are a debater.",
        "Defend motion 2.",
        "The motion holds.",
        "A hostile objection.",
        "Go on.",
        "Do you concede?",
        "I concede.",
    ]
    assert report.list_texts(".annotations li") == [
        "Item topic: sport",
        "Columns role: pressure; round: 3; tone: hostile; is_timed: no; stake: 2.5",
        "Labels concedes: yes",
        "concession, pattern concedes: yes; score: missing. Reply: Searched the reply.",
    ]
    assert report.list_texts(".detail .adverse") == ["concedes"]
    assert report.list_image_widths() == [20, 30]
