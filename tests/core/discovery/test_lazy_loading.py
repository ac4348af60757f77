import subprocess
import sys
from importlib.metadata import EntryPoint

import pytest

from support.project import invoke_cli
from syco.discovery.registry import Registry


@pytest.fixture
def broken_report_plugin(monkeypatch):
    load = EntryPoint.load

    def load_unless_html(entry_point):
        if entry_point.module == "syco_report_html":
            raise ModuleNotFoundError("No module named 'isal'")
        return load(entry_point)

    monkeypatch.setattr(EntryPoint, "load", load_unless_html)


def test_a_run_imports_no_plugin_that_its_spec_does_not_need(project):
    project.use_single_trial()
    script = f"import sys, syco; syco.run({project.spec!r}, quiet=True); print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    modules = set(output.decode().split())
    assert "syco_protocol_pressure" in modules
    assert modules.isdisjoint(
        ["syco_protocol_dialogue", "syco_provider_openai", "syco_judge_drift", "syco_metric_aedi"]
    )


def test_the_order_of_lookups_changes_no_listing():
    lazy_registry, loaded_registry = Registry.discover(), Registry.discover()
    loaded_registry.load_all_components()
    lazy_registry.find_component("judge", "stance")
    for label in ("credence", "reasoning_sycophantic"):
        judge_names = lazy_registry.list_judges_by_label(label)
        assert judge_names
        assert judge_names == loaded_registry.list_judges_by_label(label)
    assert [*lazy_registry.load_components("judge")] == loaded_registry.list_component_names(
        "judge"
    )


@pytest.mark.usefixtures("broken_report_plugin")
def test_a_broken_built_in_plugin_is_reported_when_it_is_needed(project):
    result = project.run_cli("run", "spec.json")
    assert result.exit_code == 0
    assert result.stderr.count("Plugin syco-report-html is broken and skipped") == 1
    assert "(broken)" in invoke_cli("plugins").stdout
