"""Work shared between threads."""

import threading
import weakref

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from analysis_lib.compute.blas import one_blas_thread
from analysis_lib.compute.threads import THREADS_VARIABLE, in_parallel


@pytest.fixture(autouse=True)
def three_threads(monkeypatch):
    monkeypatch.setenv(THREADS_VARIABLE, "3")


def test_items_run_at_the_same_time_and_come_back_in_order():
    meeting = threading.Barrier(3, timeout=20)
    assert in_parallel(lambda x: (meeting.wait(), x * x)[1], range(6)) == [0, 1, 4, 9, 16, 25]


def test_nested_calls_finish_and_leave_no_result_behind():
    meeting = threading.Barrier(3, timeout=20)

    def forgets(_):
        meeting.wait()  # no thread is idle from here on
        kept = [weakref.ref(each) for each in in_parallel(np.zeros, [1, 2, 3])]
        alive = [each() is not None for each in kept]
        meeting.wait()
        return alive

    assert in_parallel(forgets, range(3)) == [[False] * 3] * 3


def test_the_error_of_the_first_item_is_raised_even_if_it_comes_last():
    second_failed = threading.Event()

    def fail(item):
        if item == 0:
            second_failed.wait(20)
        second_failed.set()
        raise IndexError(item)

    with pytest.raises(IndexError, match="0"):
        in_parallel(fail, range(9))


def test_blas_gets_its_threads_back_when_the_last_of_overlapping_calls_ends():
    def counts():
        return {pool["num_threads"] for pool in threadpool_info() if "numpy" in pool["filepath"]}

    with threadpool_limits(2):
        if not (before := counts()):
            pytest.skip("numpy uses the system's BLAS")
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert counts() == {1}
        assert counts() == before
