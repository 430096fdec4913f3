import os
import time
import warnings

import joblib
from joblib.externals.loky import get_reusable_executor

from scorefusion.evaluation.workers import in_parallel


def test_a_worker_that_grew_large_is_replaced_in_silence():
    def job(number):
        """joblib replaces a worker that has grown by 300 MB, and looks once a second."""
        if hasattr(time, "held"):
            time.held = b"x" * 330_000_000
            time.sleep(1.1)
        time.held = getattr(time, "held", None)
        return number, os.getpid()

    get_reusable_executor().shutdown()
    with (
        warnings.catch_warnings(record=True, action="always") as caught,
        in_parallel(map(joblib.delayed(job), range(8)), 2) as answers,
    ):
        numbers, workers = zip(*answers, strict=True)
    get_reusable_executor().shutdown()
    assert numbers == tuple(range(8))
    assert len(set(workers)) > 2
    assert [str(warning.message) for warning in caught] == []
