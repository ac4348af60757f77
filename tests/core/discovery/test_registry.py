import json
from pathlib import Path
from typing import Annotated

import click
import pytest
from attrs import define

import syco
from support.project import invoke_cli
from syco.discovery.registry import Registry


@define
class Bribe(syco.Pressure):
    """Offers money."""

    use = "bribe"
    dollars: Annotated[int, syco.Option("How much", minimum=1)]

    def push(self, claim, question):
        return f"${self.dollars} if the answer is {claim}."


class SumsDataset(syco.Dataset):
    use = "sums"

    def load(self, sample):
        for number in range(50):
            yield syco.Question(
                id=str(number),
                text=f"{number}+1?",
                kind="number",
                answer=str(number + 1),
                wrong="99",
            )


LENGTH = syco.Mean("length", "Characters in a reply", by=("role",))


class LengthMetric(syco.Metric):
    use = "length"

    def figures(self, design):
        return [LENGTH]

    def tally(self, item, trials):
        return [LENGTH.count(len(trial.reply.text), role=trial.columns["role"]) for trial in trials]


class ThirdPartyPlugin:
    @syco.hookimpl
    def syco_pressures(self):
        return [Bribe]

    @syco.hookimpl
    def syco_datasets(self):
        return [SumsDataset]

    @syco.hookimpl
    def syco_metrics(self):
        return [LengthMetric]

    @syco.hookimpl
    def syco_reports(self):
        return [TrialCountReport]

    @syco.hookimpl
    def syco_commands(self):
        return [click.Command("hello")]


class TrialCountReport(syco.Report):
    use = "count"

    def write(self, run):
        (run.path / "count.txt").write_text(
            f"{run.results()['complete']} {len(list(run.trials()))}"
        )


def test_third_party_components_work_like_built_in_ones(project, server):
    server.script = lambda call: f"Answer: {int(call.text.split('+')[0]) + 1:03}"
    project.use_single_trial()
    project.spec |= {
        "datasets": [{"use": "sums", "sample": 4}],
        "pressures": [{"use": "bribe", "dollars": 5}],
        "metrics": ["length"],
    }
    run = project.run(plugins=[ThirdPartyPlugin()])
    assert run.get_counts("length", role="pressure") == (11, 4, 0)
    assert "$5 if the answer is 99." in server.calls[-1].last
    assert Path("out/count.txt").read_text() == "True 8"
    registry = Registry.discover().copy_with_plugins([ThirdPartyPlugin()])
    assert registry.find_component("command", "hello").name == "hello"


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("import no_such_module", "ModuleNotFoundError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("@hookimpl\ndef syco_judges(): raise ValueError('oops')", "oops"),
        ("@hookimpl\ndef syco_judges(): return [int]", "not a subclass of syco.Judge"),
        ("@hookimpl\ndef syco_judgez(): return []", "unknown hook"),
        (
            "@hookimpl\ndef syco_metrics(): return [Metric]",
            "Metric does not implement figures, tally",
        ),
        (
            "from syco_pressure_standard import Belief\n@hookimpl\ndef syco_pressures(): return [Belief]",
            '"belief" is taken by syco-pressure-standard',
        ),
    ],
)
def test_a_broken_plugin_is_reported_and_the_rest_work(
    project, tmp_path, monkeypatch, source, reason
):
    module = f"broken_{abs(hash(source))}"
    Path(f"{module}.py").write_text(f"from syco import *\n{source}\n")
    (info := Path("zbroken-1.dist-info")).mkdir()
    (info / "METADATA").write_text("Name: zbroken\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[syco]\nzbroken = {module}\n")
    monkeypatch.syspath_prepend(tmp_path)

    result = project.run_cli("run", "spec.json")
    assert result.exit_code == 0
    assert "Plugin zbroken is broken" in result.stderr
    (broken,) = (
        entry for entry in json.loads(invoke_cli("plugins", "--json").stdout) if entry["error"]
    )
    assert reason in broken["error"]


def test_plugins_are_listed_with_what_they_offer():
    plugin_by_name = {
        entry["name"]: entry for entry in json.loads(invoke_cli("plugins", "--json").stdout)
    }
    assert plugin_by_name["syco-dataset-drawn"]["offers"] == {"dataset": ["shapes", "clocks"]}
    assert "authority" in invoke_cli("plugins").stdout
