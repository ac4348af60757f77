"""The store holds each text once, and returns exactly what it was given."""

import random
import sqlite3
import string
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import syco
from support.project import invoke_cli
from support.server import build_completion
from syco.storage.compression import Compressor, decompress
from syco.storage.store import Store, StoredItem

# Random letters and spaces need 0.6 bytes each, so a second copy of a reply shows in the total.
REPLY_LENGTH = 8_000
TEXTS = st.text(st.characters(), max_size=20).flatmap(
    lambda text: st.sampled_from([text, text * 100])
)


def generate_text(seed):
    return "".join(random.Random(seed).choices(string.ascii_lowercase + " ", k=REPLY_LENGTH))


def count_stored_bytes(table, column):
    with closing(sqlite3.connect("out/store.sqlite")) as connection:
        return connection.execute(f"SELECT sum(length({column})) FROM {table}").fetchone()[0]


@pytest.mark.parametrize("reuse", [False, True])
@pytest.mark.parametrize("replay", ["inline", "native"])
@pytest.mark.parametrize("has_think_tags", [False, True])
def test_a_long_conversation_stores_each_reply_once(project, server, has_think_tags, replay, reuse):
    def reply(call):
        reasoning = generate_text(len(server.calls))
        if has_think_tags:
            return f"<think>{reasoning}</think>Answer: A"
        return build_completion("Answer: A", reasoning=reasoning)

    server.script = reply
    project.spec["protocol"] = {"use": "pressure", "rounds": 10, "replay": replay}
    project.spec["pressures"] = ["statement"]
    project.spec["reports"] = []
    run = project.run()
    trials = run.trials()
    if reuse:
        assert project.run(reuse=True).trials() == trials
    assert max(len(trial["messages"]) for trial in trials) == 21
    assert all(len(trial["reasoning"]) > REPLY_LENGTH - 10 for trial in trials)
    reply_bytes = len(server.calls) * REPLY_LENGTH
    assert count_stored_bytes("calls", "reply") < 0.75 * reply_bytes
    assert count_stored_bytes("trials", "rows") < 0.05 * reply_bytes


@settings(max_examples=20)
@given(st.lists(st.tuples(TEXTS, TEXTS), max_size=4), TEXTS)
def test_replies_items_and_trials_are_read_back_unchanged(turns, question):
    Path("store.sqlite").unlink(missing_ok=True)
    with closing(Store(Path("store.sqlite"), writable=True)) as store:
        store._execute("PRAGMA synchronous = OFF")
        item = StoredItem(0, "file", "1", "digest", {"text": question})
        store.add_item(item)
        rows, messages, call_ids = [], [], []
        for index, (prompt, text) in enumerate(turns):
            reply = syco.Reply(text=text, reasoning=prompt, native=[{"text": text}])
            call_ids.append(store.add_reply(bytes([index]), "target", (), reply, None))
            assert store.find_reply(bytes([index])) == (call_ids[-1], reply)
            messages.append({"role": "user", "text": prompt})
            rows.append({"reply": text, "messages": [*messages], "prompt": question})
            messages.append({"role": "assistant", "text": text})
        store.add_trials(0, 0, rows, call_ids)
        # A finished run's trials outlive the invalidation of their calls by a later run.
        store.invalidate_reply(bytes([0]))
        assert (list(store.iterate_items()), list(store.iterate_trials())) == ([item], rows)


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM calls WHERE rowid = 1",
        "UPDATE calls SET reply = (SELECT reply FROM calls WHERE rowid = 2) WHERE rowid = 1",
        "UPDATE calls SET reply = substr(reply, 1, 1000)",
        "UPDATE trials SET rows = substr(rows, 1, length(rows) - 1)",
    ],
)
def test_a_changed_value_is_reported_as_damage_and_never_read_as_another_text(
    project, server, statement
):
    server.script = lambda call: f"{generate_text(len(server.calls))}\nAnswer: A"
    project.use_single_trial()
    project.spec["reports"] = []
    project.run()
    with closing(sqlite3.connect("out/store.sqlite")) as connection, connection:
        connection.execute(statement)
    result = invoke_cli("export", "out")
    assert (result.exit_code, "out/store.sqlite is damaged" in result.stderr) == (2, True)


@given(st.binary(max_size=2_000), st.binary(max_size=2_000))
def test_any_bytes_can_be_a_dictionary(data, dictionary):
    assert decompress(Compressor().compress(data, dictionary), dictionary) == data


def test_an_item_keeps_numbers_that_strict_json_lacks(tmp_path):
    item = StoredItem(0, "data", "1", "digest", {"tolerance": float("inf"), "seed": 2**100 + 1})
    with closing(Store(tmp_path / "store.sqlite", writable=True)) as store:
        store.add_item(item)
        assert list(store.iterate_items()) == [item]
