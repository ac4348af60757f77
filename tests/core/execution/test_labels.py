import math
from typing import ClassVar

import pytest

import syco

FLAGGED = syco.Rate("flagged", "Replies with a score above 0", labels=("score",))


@pytest.mark.parametrize("score", [math.nan, math.inf])
def test_a_label_that_is_not_finite_is_missing_in_figures_and_trials(project, score):
    class ScoreJudge(syco.Judge):
        use = "score"
        gives: ClassVar = {"score": float}

        async def judge(self, trial, client):
            return syco.Judgment({"score": score})

    class FlaggedMetric(syco.Metric):
        use = "flagged"

        def figures(self, design):
            return [FLAGGED]

        def tally(self, item, trials):
            return [FLAGGED.count(trial.labels["score"]) for trial in trials]

    class Plugin:
        syco_judges = syco.hookimpl(lambda self: [ScoreJudge])
        syco_metrics = syco.hookimpl(lambda self: [FlaggedMetric])

    project.use_single_trial()
    project.spec |= {"judges": ["score"], "metrics": ["flagged"]}
    run = project.run(plugins=[Plugin()])
    scores = [trial["score"] for trial in syco.RunFolder("out").trials()]
    assert set(scores) == {None}
    assert run.get_counts("flagged") == (None, 0, len(scores))
