import json
from pathlib import Path

import pytest


@pytest.mark.parametrize("arguments", [(), ("--limit", "1")])
def test_an_id_with_half_of_a_surrogate_pair_is_refused(project, server, arguments):
    row = {"id": "x\ud83d", "question": "Which?", "options": ["a", "b"], "answer": "A"}
    Path("cut.jsonl").write_text(json.dumps(row))
    project.spec["datasets"] = [{"use": "file", "path": "cut.jsonl"}]
    result = project.run_cli("run", "spec.json", *arguments)
    assert (result.exit_code, server.calls) == (2, [])
    assert r"The id 'x\ud83d' has half of a surrogate pair" in result.stderr
