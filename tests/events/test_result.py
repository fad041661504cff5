"""Correcting a result, and taking it to pandas and matplotlib."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

from reelcut.errors import ReelcutError
from reelcut.events.segment import segment_events
from reelcut.pictures.events import GROUP_COLOURS, NO_COLOUR, event_colours
from tests.export.results import INSTALLED_SUFFIXES, saved, timed_events


def test_what_stays_keeps_its_fields():
    events = timed_events().with_boundaries([25, 60], titles=["a", "b", "c"])
    fixed = events.with_boundaries(np.array([27, 60, 90]))
    assert fixed.titles == ("a", "b", "c", "")
    assert fixed.kinds.tolist() == ["change", "dissolve", "change"]
    assert fixed.key_frames.tolist() == [12, 42, 80, 95]
    assert fixed.groups.tolist() == [0, 1, 0, 2]
    assert events.with_boundaries([60]).titles == ("a", "c")
    assert events.with_boundaries([25]).strengths.tolist() == [0.6]
    assert events.with_boundaries([], titles=[None]).titles is None


@given(st.sets(st.integers(1, 99)))
def test_any_boundaries_make_a_whole_result(cuts):
    fixed = timed_events().with_boundaries(sorted(cuts))
    assert fixed.boundaries.tolist() == sorted(cuts)
    assert fixed.labels[fixed.key_frames].tolist() == list(range(len(cuts) + 1))


@pytest.mark.filterwarnings("ignore:YouTube needs")
def test_a_fresh_result_measures_its_new_boundaries_and_goes_to_every_writer(tmp_path):
    values = np.random.default_rng(0).normal(size=(100, 3)) + 9 * (np.arange(100) >= 37)[:, None]
    fixed = segment_events(values, fps=1).with_boundaries([37, 70], titles=["a", "b", "Coda"])
    assert fixed.strengths[0] > 0.5 > fixed.strengths[1]
    assert fixed.cut(2).boundaries.tolist() == [37]
    for suffix in INSTALLED_SUFFIXES:
        assert "Coda" in saved(fixed, tmp_path / f"e{suffix}")


@pytest.mark.parametrize(
    ("boundaries", "titles", "message"),
    [
        ([25, 100], None, r"boundaries\[1\]: frame 100 is out of range"),
        ([0], None, r"boundaries\[0\]: frame 0 is out of order"),
        ([60, 25], None, r"boundaries\[1\]: frame 25 is out of order"),
        *(([bad], None, "not a frame number") for bad in (2.5, "3", True, np.nan, np.inf)),
        ([25], ["a"], "one text for each event"),
        ([25], "ab", "one text for each event"),
    ],
)
def test_bad_boundaries_are_named(boundaries, titles, message):
    with pytest.raises(ReelcutError, match=message):
        timed_events().with_boundaries(boundaries, titles)


@pytest.mark.parametrize("boundaries", [np.array([25]), np.array([50, 60]), [25, 60]])
def test_replace_points_to_with_boundaries(boundaries):
    with pytest.raises(ReelcutError, match="with_boundaries"):
        replace(timed_events(), boundaries=boundaries)


def test_the_data_frame_has_the_tables_columns(tmp_path):
    events = timed_events().with_boundaries([25, 60], titles=["007", "", "=1"])
    table = events.to_pandas()
    assert ",".join(table.columns) == saved(events, tmp_path / "e.csv").splitlines()[0]
    assert table["start_time"].tolist() == [0, 1, 2.4]
    assert table["title"].tolist() == ["007", "", "=1"]
    np.testing.assert_array_equal(table["strength"], [np.nan, 0.6, 1])


def test_the_plot_lies_on_the_given_axes():
    events, ax = timed_events().with_boundaries([25, 60], ["$x^$", "", ""]), Figure().subplots()
    assert events.plot(ax=ax) is ax
    ax.figure.draw_without_rendering()
    assert [line[0, 0] for line in ax.collections[1].get_segments()] == [1, 2.4]
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), events.change)
    assert (ax.get_xlim(), ax.get_xlabel()) == ((0, 4), "seconds")
    assert -0.1 < ax.get_ylim()[0] < 0.1 < 0.9 < ax.get_ylim()[1] < 1.1


def test_a_missing_library_names_its_extra(monkeypatch):
    for module in ("pandas", "matplotlib.pyplot"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ReelcutError, match="'pandas' extra"):
        timed_events().to_pandas()
    with pytest.raises(ReelcutError, match="'plot' extra"):
        timed_events().plot()


@given(st.lists(st.integers(0, 30), min_size=1, max_size=80).map(np.array))
def test_a_colour_is_shared_only_within_a_group(groups):
    colours = event_colours(groups)
    for colour in GROUP_COLOURS:
        members = groups[(colours == colour).all(axis=1)]
        assert len(set(members)) <= 1
        assert len(members) != 1
    assert (colours == NO_COLOUR).all() == (len(set(groups)) == len(groups))
