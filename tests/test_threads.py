import cv2
from threadpoolctl import threadpool_info, threadpool_limits

from reelcut import iter_regions, segment_events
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
