import threading
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelcut.crew import Crew, Task


@given(st.integers(1, 4), st.integers(0, 5), st.integers(0, 30))
def test_tasks_that_need_each_other_run_once_and_come_in_order(threads, ahead, count):
    calls, tasks = [], []

    def total(number):
        calls.append(number)
        return number + (tasks[number - 1]() if number else 0)

    tasks += [Task(partial(total, number)) for number in range(count)]
    with Crew(threads) as crew:
        assert list(crew.results(tasks, ahead)) == [sum(range(n + 1)) for n in range(count)]
    assert sorted(calls) == list(range(count))


def test_two_threads_work_at_once(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    meeting = threading.Barrier(2, timeout=30)
    with Crew(2) as crew:
        assert sorted(crew.results([Task(meeting.wait), Task(meeting.wait)], 1)) == [0, 1]


@pytest.mark.parametrize("threads", [1, 3])
def test_an_error_reaches_the_caller_after_the_results_before_it(threads):
    found = []
    with pytest.raises(ZeroDivisionError), Crew(threads) as crew:
        found.extend(crew.results((Task(partial(divmod, 6, n)) for n in (3, 2, 0, 1)), 3))
    assert found == [(2, 0), (3, 0)]
