import cv2
import numpy as np
import pytest

from reelcut import segment_events
from tests.media import shots

SIZE = HEIGHT, WIDTH = 48, 64


class Room:
    """A fixed camera's frames, to draw people in. Times are in seconds."""

    def __init__(self, seconds, fps=5, seed=0):
        self.fps, self.times = fps, np.arange(round(seconds * fps)) / fps
        self.frames = shots((1,), SIZE, seed).repeat(len(self.times), axis=0).astype(np.float32)

    def walk(self, times, places, top=14, shade=20):
        """A figure that is at these shares of the width at these times."""
        for frame, time in zip(self.frames, self.times, strict=True):
            if times[0] <= time < times[-1]:
                left = round(np.interp(time, times, places) * (WIDTH - 6))
                frame[top : top + 16, left : left + 6] = shade
        return self

    def under_clouds(self):
        phases = self.times[:, None] / 12 + np.linspace(0, 1, WIDTH)
        self.frames *= (1 - 0.5 * np.sin(phases) ** 2)[:, None, :, None]
        return self

    def events(self, **options):
        noise = np.random.default_rng(0).normal(0, 2, (7, *SIZE, 3)).astype(np.float32)
        frames = self.frames + noise[np.arange(len(self.frames)) % 7]
        return segment_events(frames.clip(0, 255).astype(np.uint8), fps=self.fps, **options)

    def boundaries(self, **options):
        return (self.events(**options).boundaries / self.fps).tolist()


def about(*seconds):
    return pytest.approx(seconds, abs=1)


@pytest.mark.parametrize("fps", [1, 5, 30])
def test_a_visit_is_one_event_though_the_visitor_stands_still(fps):
    room = Room(50, fps).walk([5, 8, 22, 25], [0, 0.5, 0.5, 1])
    assert room.walk([30, 32, 43, 45], [1, 0.5, 0.5, 0]).boundaries() == about(5, 25, 30, 45)


def test_activity_is_no_change_of_shot():
    room = Room(30).walk([10, 20], [0, 1])
    assert room.events().kinds.tolist() == ["change", "change"]
    assert room.boundaries(level="shots") == room.boundaries(level="scenes") == []


def test_slow_light_neither_makes_events_nor_hides_them():
    assert Room(130).under_clouds().boundaries() == []
    assert Room(130).walk([40, 55, 70], [0, 1, 0]).under_clouds().boundaries() == about(40, 70)


def test_a_passer_by_is_no_event_but_a_stream_of_them_is():
    room = Room(40).walk([10, 11], [0, 1])
    assert room.boundaries() == []
    for start in 20, 22, 24, 26, 28:
        room.walk([start, start + 1], [0, 1])
    assert room.boundaries() == about(20, 29)


def test_what_comes_to_stay_becomes_the_background():
    room = Room(70).walk([19, 21, 70], [0, 0.8, 0.8]).walk([40, 50], [0, 0.5], top=28, shade=250)
    assert room.boundaries() == about(20, 40, 50)


def test_a_speaker_who_shifts_is_one_event():
    times = np.arange(0, 91, 5)
    assert Room(90).walk(times, 0.5 + 0.03 * (times // 10 % 2)).boundaries() == []


@pytest.mark.parametrize("bars", [0, 10])
def test_a_pan_and_back_is_one_event(bars):
    places = np.interp(np.arange(250), [60, 90, 150, 180], [0, 40, 40, 0]).round().astype(int)
    frames = np.pad(shots((41,), SIZE)[places], ((0,), (bars,), (0,), (0,)))
    assert segment_events(frames, fps=5).n_events == 1


def test_only_the_long_shots_of_an_edit_are_divided():
    room, short = Room(30).walk([10, 20], [0, 1]), Room(12, seed=1).walk([4, 8], [0, 1])
    assert short.boundaries() == about(4, 8)
    room.frames = np.concatenate([room.frames, short.frames])
    assert room.boundaries() == about(10, 20, 30)
    assert room.boundaries(n_events=2) == [30]
    assert room.boundaries(min_seconds=11) == [30]


def test_a_view_that_is_never_empty_is_divided_where_it_gets_busier():
    room = Room(100).walk(np.arange(101), 0.5 + 0.02 * (np.arange(101) % 2), top=0)
    for start in range(50, 100, 2):
        room.walk([start, start + 2], [0, 1], top=28)
    assert room.boundaries() == about(50)


def test_a_moving_camera_is_divided_where_it_reaches_a_new_place():
    wide = cv2.resize(shots((1,), (48, 400))[0], (400, 48)).astype(np.float32)
    wide[:, 200:] *= 1, 0.5, 0.3
    times = np.arange(500) / 5
    places = np.interp(times, [48, 52], [60, 270]) + 40 * np.sin(times / 2)
    frames = np.array([wide[:, x : x + WIDTH] for x in places.astype(int)], np.uint8)
    assert (segment_events(frames, fps=5).boundaries / 5).tolist() == pytest.approx([50], abs=3)


@pytest.mark.parametrize(("seconds", "expected"), [(0.2, [50]), (30, [])])
def test_light_that_changes_for_good_counts_only_if_it_is_switched(seconds, expected):
    room = Room(120)
    room.frames *= np.interp(room.times, [50, 50 + seconds], [1, 0.5])[:, None, None, None]
    assert room.boundaries() == about(*expected)


def test_an_opening_from_black_is_no_visit():
    room = Room(12, fps=25)
    room.frames *= np.interp(room.times, [3, 4], [0, 1])[:, None, None, None]
    assert room.boundaries() == []


def test_a_plain_background_has_visits_too():
    room = Room(30)
    room.frames[:] = 0
    assert room.walk([10, 20], [0, 1], shade=200).boundaries() == about(10, 20)


def test_a_recording_may_start_or_end_during_a_visit():
    room = Room(30).walk([0, 18, 22], [0.5, 0.5, 1])
    room.frames = room.frames[: 25 * room.fps]
    assert room.boundaries() == about(22)
    room.frames = room.frames[::-1]
    assert room.boundaries() == about(3)


def test_a_long_stay_hides_no_other_visit():
    room = Room(110, fps=2).walk([10, 13, 97, 100], [0, 0.8, 0.8, 1])
    assert room.walk([50, 60], [0, 0.5], top=28, shade=250).boundaries() == about(10, 50, 60, 100)
