import json

from syco import Reply, Usage
from syco.storage import serialization

STORED_REPLY = (
    '{"text": "B", "reasoning": null, "chain": "absent", "outcome": "ok", "detail": null, "usage": '
    '{"input": 9, "output": 4, "cached_input": null, "cache_written": null, "batched": false}, '
    '"native": [{"id": 1}], "served_by": "m", "notes": ["A note"]}'
)
STORED_JOB = '["syco-1", null, 12.5, 0.25, {"ab": ["file", "0", "baseline"]}]'


def test_a_reply_has_the_keys_of_format_1():
    reply = Reply(text="B", usage=Usage(9, 4), native=[{"id": 1}], served_by="m", notes=("A note",))
    assert json.loads(serialization.serialize_reply(reply)) == json.loads(STORED_REPLY)
    assert serialization.deserialize_reply(STORED_REPLY.encode()) == reply


def test_a_field_without_a_fixed_key_is_omitted_at_its_default(monkeypatch):
    monkeypatch.delitem(serialization._STORED_KEYS[Reply], "served_by")
    monkeypatch.setattr(serialization, "_get_converter", serialization._get_converter.__wrapped__)
    assert "served_by" not in json.loads(serialization.serialize_reply(Reply()))
    assert json.loads(serialization.serialize_reply(Reply(served_by="m")))["served_by"] == "m"


def test_a_batch_job_has_the_layout_of_format_1():
    job = serialization.deserialize_job(STORED_JOB)
    assert (job.tag, job.id, job.submission_time, job.max_cost) == ("syco-1", None, 12.5, 0.25)
    assert serialization.serialize_job(job) == STORED_JOB
