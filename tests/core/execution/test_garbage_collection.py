import gc

import pytest

from syco.testing import run_scripted


@pytest.mark.parametrize(("initial", "expected"), [(700, 50_000), (0, 0), (90_000, 90_000)])
def test_a_run_raises_the_collection_threshold_and_restores_it(initial, expected):
    def record_threshold(request):
        thresholds.add(gc.get_threshold()[0])
        return "Answer: A"

    original_thresholds, thresholds = gc.get_threshold(), set()
    gc.set_threshold(initial)
    try:
        run_scripted("out", record_threshold)
        assert (thresholds, gc.get_threshold()[0]) == ({expected}, initial)
    finally:
        gc.set_threshold(*original_thresholds)
