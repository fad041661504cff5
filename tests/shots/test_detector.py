import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelcut.images import resized
from reelcut.shots.detector import BATCH, ShotDetector
from reelcut.shots.thumbnails import THUMBNAIL_SIZE, Thumbnail
from tests.media import shots

SIZE = 48, 80


def detected(frames, rate=25, photos=False):
    detector = ShotDetector(photos=photos)
    for index, frame in enumerate(np.rint(np.clip(frames, 0, 255)).astype(np.uint8)):
        detector.push(Thumbnail(resized(frame, THUMBNAIL_SIZE)), index / rate)
    return detector.finish()


def changes(frames, rate=25):
    return [(change.frame, change.kind) for change in detected(frames, rate).changes]


def ramp(length):
    return np.linspace(0, 1, length + 2)[1:-1]


def gains(*parts):
    return np.concatenate(parts)[:, None, None, None]


def pair(length, slower=1):
    """Two shots that pan slowly."""
    moving = -(-length // slower)
    return shots((moving, moving), size=SIZE).reshape(2, -1, *SIZE, 3).repeat(slower, 1)[:, :length]


def transition(old, new, level=0, before=20):
    """Two shots joined with these weights on each, and `level` making up the rest."""
    old, new = gains(np.ones(before), old, np.zeros(20)), gains(np.zeros(before), new, np.ones(20))
    first, second = pair(len(old), slower=2)
    return old * first + new * second + level * (1 - old - new)


def lettered(frame, lines, left=12, top=30, scale=0.45, colour=0):
    frame = frame.copy()
    for row, line in enumerate(lines):
        place = left, top + round(50 * scale) * row
        cv2.putText(
            frame, line, place, cv2.FONT_HERSHEY_SIMPLEX, scale, (colour,) * 3, 1 + int(scale)
        )
    return frame


@pytest.mark.parametrize("length", [2, 4, 10, 25, 40])
@pytest.mark.parametrize("before", [20, BATCH - 3, 2 * BATCH - 30])
def test_a_dissolve_is_one_change(length, before):
    (change,) = detected(transition(1 - ramp(length), ramp(length), before=before)).changes
    assert abs(change.frame - before - length / 2) <= max(1, length / 4)
    assert change.start <= change.frame <= change.stop
    assert change.kind == "dissolve" or length == 2


def test_a_cut_with_one_mixed_frame_is_one_cut():
    assert changes(transition([0.5], [0.5])) == [(20, "cut")]


@pytest.mark.parametrize("rate", [8, 60, 240])
def test_a_dissolve_of_a_second_is_found_at_any_rate(rate):
    old, new = pair(3 * rate, slower=max(rate // 25, 1))
    share = gains(np.zeros(rate), ramp(rate), np.ones(rate))
    ((frame, kind),) = changes((1 - share) * old + share * new, rate)
    assert (round(frame / rate - 1.5), kind) == (0, "dissolve")


@pytest.mark.parametrize("level", [0, 255])
@pytest.mark.parametrize("hold", [0, 1, 12])
@pytest.mark.parametrize(("out", "back"), [(4, 4), (12, 12), (30, 30), (70, 70), (10, 0), (0, 10)])
def test_a_fade_is_one_change(out, back, hold, level):
    old = np.r_[1 - ramp(out), np.zeros(hold + back)]
    new = np.r_[np.zeros(out + hold), ramp(back)]
    ((frame, kind),) = changes(transition(old, new, level))
    assert 20 <= frame <= 20 + out + hold + back
    assert kind == "fade" or hold == 0


@pytest.mark.parametrize("hold", [1, 10, 50])
def test_a_cut_to_black_before_a_fade_in_has_the_boundary(hold):
    frames = transition(np.zeros(hold + 25), np.r_[np.zeros(hold), ramp(25)])
    assert changes(frames) == [(20, "fade")]


def test_a_logo_may_stay_through_a_fade():
    frames = transition(np.r_[1 - ramp(12), np.zeros(20)], np.r_[np.zeros(20), ramp(12)])
    frames[:, 3:6, 70:76] = 180
    assert [kind for _, kind in changes(frames)] == ["fade"]


@pytest.mark.parametrize(("black", "length", "noise"), [(1, 10, 0), (1, 100, 0), (100, 25, 2)])
def test_fading_in_at_the_start_and_out_at_the_end_is_no_change(black, length, noise):
    gain = gains(np.zeros(black), ramp(length), np.ones(20), 1 - ramp(length), np.zeros(black))
    frames = pair(len(gain), slower=3)[0] * gain
    assert changes(frames + np.random.default_rng(0).normal(0, noise, frames.shape)) == []


@pytest.mark.parametrize(("black", "cuts"), [(2, [20]), (10, [20, 30]), (100, [20, 120])])
def test_black_between_hard_cuts_is_a_shot_if_it_lasts(black, cuts):
    assert changes(transition(np.zeros(black), np.zeros(black))) == [(cut, "cut") for cut in cuts]


@pytest.mark.parametrize("shape", ["across", "down", "slanting", "iris"])
def test_a_wipe_is_one_change(shape):
    y, x = np.mgrid[-1 : 1 : SIZE[0] * 1j, -1 : 1 : SIZE[1] * 1j]
    order = {"across": x, "down": y, "slanting": x + y, "iris": np.hypot(x, y)}[shape]
    order = (order - order.min()) / np.ptp(order)
    old, new = pair(60, slower=5)
    frames = np.where(order[..., None] < gains(np.zeros(20), ramp(20), np.full(20, 2)), new, old)
    ((frame, kind),) = changes(frames)
    assert (23 <= frame <= 37, kind) == (True, "wipe")


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("way", [1, -1])
def test_a_push_is_one_change(axis, way):
    strips = np.concatenate(pair(55, slower=5), 1 + axis)
    places = np.rint(SIZE[axis] * np.r_[np.zeros(20), ramp(15), np.ones(20)]).astype(int)[::way]
    frames = [
        each.take(at + np.arange(SIZE[axis]), axis) for each, at in zip(strips, places, strict=True)
    ]
    ((frame, kind),) = changes(frames)
    assert (23 <= frame <= 32, kind) == (True, "wipe")


@pytest.mark.parametrize("wall", [0, 128])
def test_a_pan_is_no_change_even_past_a_plain_wall(wall):
    scene = shots((1,), size=(72, 256 + wall))[0]
    scene[:, 128 : 128 + wall] = scene.mean()
    places = np.clip(np.arange(-40, 300, 4), 0, 128 + wall)
    assert changes([scene[:, x : x + 128] for x in places]) == []


def test_a_shot_that_looks_like_a_mix_of_its_neighbours_is_a_shot():
    frames = gains(np.repeat([40, 120, 200], 11)) * np.ones((8, 8, 3))
    assert changes(frames) == [(11, "cut"), (22, "cut")]


@pytest.mark.parametrize("rate", [25, 60, 240])
@pytest.mark.parametrize(
    "light", [[1, 1, 1], [1, 0.6, 0.3], [0.7, 0, 0.9, 0.9, 0.3, 0, 0.8, 1, 0.5]]
)
def test_flashes_and_lightning_are_no_change_at_any_rate(light, rate):
    share, scene = gains(np.zeros(15), light, np.zeros(15)), pair(30 + len(light), slower=2)[0]
    frames = scene + share * (255 - scene)
    assert changes(frames[np.arange(len(frames) * rate // 25) * 25 // rate], rate) == []


@pytest.mark.parametrize("gain", [0.4, 1.8])
@pytest.mark.parametrize("length", [0, 6, 80])
def test_a_change_of_exposure_or_of_light_from_one_side_is_no_change(gain, length):
    share = gains(np.zeros(20), ramp(length), np.ones(20))
    scene = pair(len(share), slower=4)[0]
    assert changes(scene * gain**share) == []
    assert changes(scene * gain ** (share * np.linspace(0.3, 1, SIZE[1])[:, None])) == []


def test_a_title_that_fades_in_and_a_caption_that_appears_are_no_change():
    scene = shots((20,), size=(144, 256)).repeat(3, axis=0)
    titled = np.array([lettered(f, ["The next", "morning"], 50, 60, 1.1, 255) for f in scene])
    share = gains(np.zeros(20), ramp(20), np.ones(20))
    assert changes((1 - share) * scene + share * titled) == []
    scene[30:, 114:136, 10:-10] = (20, 40, 140)
    assert changes(scene) == []


def test_a_jump_cut_is_found_in_a_room_that_stays():
    frames, person = shots((1,)).repeat(40, axis=0), shots((1,), size=(50, 30), seed=1)[0]
    for index, frame in enumerate(frames):
        left = 20 + index // 2 + 30 * (index >= 20)
        frame[12:62, left : left + 30] = person
    assert changes(frames) == [(20, "cut")]


@pytest.mark.parametrize(
    ("rate", "places"), [(25, [20] * 20 + [21] * 20), (1, [5] * 5 + [15, 25] + [35] * 5)]
)
def test_someone_who_shifts_or_walks_at_a_low_rate_is_no_cut(rate, places):
    frames = shots((1,), size=THUMBNAIL_SIZE).repeat(len(places), axis=0)
    for frame, left in zip(frames, places, strict=True):
        frame[14:30, left : left + 6] = 20
    assert changes(frames, rate) == []


def test_fast_cutting_between_dark_and_bright_shots():
    lengths = [10, 4, 3, 5, 3, 4, 10]
    frames = shots(lengths) * gains(np.repeat([1, 0.15, 1, 0.15, 0.15, 1, 1], lengths))
    assert changes(frames) == [(cut, "cut") for cut in np.cumsum(lengths[:-1])]


@pytest.mark.parametrize("repeat", [1, 10])
@pytest.mark.parametrize("rate", [60, 240])
def test_cuts_keep_their_frame_at_high_rates(rate, repeat):
    lengths = np.array([61, 43, 50]) * rate // 60 // repeat
    frames = shots(lengths, size=SIZE).repeat(repeat, axis=0)
    assert changes(frames, rate) == [(cut, "cut") for cut in repeat * np.cumsum(lengths[:-1])]


@pytest.mark.parametrize("speaker", [False, True])
@pytest.mark.parametrize(("rate", "lengths"), [(5, [15, 15, 4, 15]), (0.2, [1, 1, 1, 1])])
def test_each_slide_of_a_lecture_is_a_shot(rate, lengths, speaker):
    rng, page = np.random.default_rng(0), np.full((180, 320, 3), 250, np.uint8)
    page[:14] = (30, 60, 140)
    words = ["river", "budget", "the", "method", "of", "yellow window", "a", "signal"]
    texts = [[" ".join(rng.choice(words, rng.integers(2, 6))) for _ in range(5)] for _ in lengths]
    frames = np.repeat([lettered(page, lines) for lines in texts], lengths, axis=0)
    if speaker:
        frames[:, -45:, -64:] = shots((len(frames),), size=(45, 64))
    assert changes(frames, rate) == [(cut, "cut") for cut in np.cumsum(lengths[:-1])]


@pytest.mark.parametrize(("rate", "repeat"), [(0.2, 1), (1, 1), (25, 12)])
def test_each_picture_of_a_slide_show_is_a_shot(rate, repeat):
    found = detected(shots([1] * 30).repeat(repeat, axis=0), rate)
    assert [change.frame for change in found.changes] == list(range(repeat, 30 * repeat, repeat))
    assert found.streams == []


@pytest.mark.parametrize(("photos", "burst"), [(False, 1), (True, 1), (True, 3)])
def test_unrelated_photos_are_one_stream(photos, burst):
    frames = shots([burst] * 40)
    assert detected(frames, 0.03 if photos else 25, photos) == ([], [(0, len(frames))])


def test_static_between_recordings_is_a_stream_that_hides_no_cut():
    frames = shots((20, 20, 60, 20, 20), size=SIZE)
    frames[40:100] = (
        np.random.default_rng(0).integers(0, 255, (60, 24, 40, 1)).repeat(2, 1).repeat(2, 2)
    )
    found = detected(frames)
    assert [change.frame for change in found.changes] == [20, 40, 100, 120]
    assert found.streams == [(40, 100)]


def test_only_a_few_seconds_of_pictures_are_held():
    detector, scene = ShotDetector(), shots((8 * BATCH,), size=THUMBNAIL_SIZE)
    for frame in scene:
        detector.push(Thumbnail(frame), None)
    assert len(detector._stepper.pictures) < 2 * BATCH


@given(
    st.lists(
        st.tuples(st.integers(1, 12), st.sampled_from([0, 1, 40, 255])), min_size=1, max_size=8
    ),
    st.sampled_from([0.1, 25, 1e6, -25]),
    st.booleans(),
)
def test_any_frames_give_changes_in_order(parts, rate, fading):
    rng = np.random.default_rng(0)
    pictures = [
        rng.integers(0, peak, (1, 9, 12, 3), endpoint=True)
        * gains(np.linspace(1, 0, length) if fading else np.ones(length))
        for length, peak in parts
    ]
    frames = np.concatenate(pictures)
    found = detected(frames, rate).changes
    assert (np.diff([0, *(change.frame for change in found), len(frames)]) > 0).all()
    assert (np.diff([1, *(at for each in found for at in each[:3]), len(frames)]) >= 0).all()
    assert all(0 < change.strength < np.inf for change in found)


@pytest.mark.parametrize("length", [1, 2, 10])
def test_a_mix_of_pictures_with_different_bars_is_a_change(length):
    share = gains(np.zeros(20), ramp(length), np.ones(20))
    old, new = pair(len(share))
    old[:, :8] = old[:, -8:] = 0
    ((frame, _),) = changes((1 - share) * old + share * new)
    assert 20 <= frame <= 20 + length
