from concurrent.futures import ThreadPoolExecutor

import cv2
from threadpoolctl import threadpool_info, threadpool_limits

from reelcut import iter_regions, segment_events
from reelcut.threads import one_core
from tests.media import shots


def counts():
    return {cv2.getNumThreads(), *(pool["num_threads"] for pool in threadpool_info())}


def test_calls_use_one_thread_and_leave_the_caller_s_settings():
    inside = set()

    def frames():
        for number, frame in enumerate(shots((12, 12))):
            if number:  # The first is read on opening, to learn the size.
                inside.update(counts())
            yield frame

    list(iter_regions(frames()))
    segment_events(frames())
    inside.clear()
    before = cv2.getNumThreads()
    cv2.setNumThreads(2)
    with threadpool_limits(2):
        outside = counts()
        segment_events(frames())
        assert all(counts() == outside for _ in iter_regions(frames()))
        assert (inside, counts()) == ({1}, outside)
    cv2.setNumThreads(before)


def test_overlapping_calls_stay_limited_until_the_last_one_ends():
    first, second = one_core(), one_core()
    before = cv2.getNumThreads()
    cv2.setNumThreads(2)
    limits = threadpool_limits(2)
    with ThreadPoolExecutor(1) as other_thread:
        outside = counts()
        first.__enter__()
        other_thread.submit(second.__enter__).result()
        first.__exit__(None, None, None)
        assert other_thread.submit(counts).result() == {1}
        other_thread.submit(second.__exit__, None, None, None).result()
        assert counts() == outside != {1}
        with one_core():
            assert counts() == {1}
    with limits:
        cv2.setNumThreads(before)
