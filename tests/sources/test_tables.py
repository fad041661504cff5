import gzip

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reelcut import limits
from reelcut.errors import ReelcutError
from reelcut.sources.opening import open_source

VALUES = np.random.default_rng(0).normal(0, 900, (80, 3)).round(2)
ROWS = "".join(",".join(map(str, row)) + "\n" for row in VALUES)
HEADED = "a,b,c\n" + ROWS


def prefixed(heading, label):
    rows = (f"{label(index)},{row}\n" for index, row in enumerate(ROWS.splitlines()))
    return (f"{heading},a,b,c\n" if heading is not None else "") + "".join(rows)


def european(text):
    return text.replace(",", ";").replace(".", ",")


def load(tmp_path, text, name="table.csv", **reading):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return open_source(tmp_path / name, **reading)


SAME = {
    "bare": ROWS,
    "header": HEADED,
    "title": "Run 7, left wrist\n\n" + HEADED,
    "title only": "Run 7\n" + ROWS,
    "metadata": "rate,25\nsubject,4\n" + HEADED,
    "units": "a,b,c\nm/s,kg,°C\n" + ROWS,
    "semicolons": european(HEADED),
    "bare semicolons": european(ROWS),
    "titled semicolons": "Versuch 7\n" + european(HEADED),
    "tabs": HEADED.replace(",", "\t"),
    "tabs and decimal commas": european(HEADED).replace(";", "\t"),
    "bars": HEADED.replace(",", "|"),
    "spaces": "# a b c\n" + ROWS.replace(",", " "),
    "byte-order mark": "\ufeff" + ROWS,
    "UTF-16": HEADED.replace(",", "\t").encode("utf-16"),
    "Windows text": ("größe,b,c\n" + ROWS).replace("\n", "\r\n").encode("cp1252"),
    "blank lines": "\n" + HEADED.replace("\n", "\n\n") + ",,\n",
    "trailing separator": "a,b,c\n" + ROWS.replace("\n", ",\n"),
    "quoted": "".join('"' + row.replace(",", '","') + '"\n' for row in HEADED.splitlines()),
    "grouped digits": "".join(",".join(f'"{x:,.2f}"' for x in row) + "\n" for row in VALUES),
    "Excel's hint": "sep=;\n" + european(HEADED),
    "totals": prefixed("frame", str) + "Total,1,2,3\n",
    "pandas": pd.DataFrame(VALUES).to_csv(),
    "pandas without index": pd.DataFrame(VALUES).to_csv(index=False),
    "numeric headings": "time,400,410,420\n" + prefixed(None, str),
    "dates": prefixed("when", lambda index: f"2024-01-01 10:{index // 60:02}:{index % 60:02}"),
    "bare dates": prefixed(None, lambda index: f"{index % 28 + 1:02}.03.2024"),
    "semicolons in notes": prefixed("note", '"left; take {}"'.format),
    "file names": prefixed("picture", "IMG_{}.jpg".format),
    "spaces and decimal commas": european(HEADED).replace(";", " "),
    "headings of two lines": '"a\n(m)","b\n(m)","c\n(m)"\n' + ROWS,
    "remark": HEADED.replace("\n", "\n#paused, checked, resumed\n", 3),
    "totals and a footer": prefixed("take", "a{}".format) + ",,,\nTotal:,1,2,3\nExported today\n",
    "a title over bare rows": "Run 7,,\n,,\n" + ROWS,
    "years as headings": "place,2019,2020,2021\n" + prefixed(None, "p{}".format),
    "labels like headings": prefixed(None, lambda index: ["name", "b"][index // 9 > 0]),
    "Markdown": "|a|b|c|\n|---|---|---|\n|" + ROWS.replace(",", "|").replace("\n", "|\n|"),
    "headings like values": "true,0-4Hz,error\n" + ROWS,
    "typographic minus": HEADED.replace("-", "\u2212"),
    "units that are dashes": "a,b,c\n-,-,-\n" + ROWS,
    "title that a spreadsheet padded": "Run 7,,\n,,\n2024-05-01,,\n" + HEADED + ",,\n,,\n",
    "comments": "# rate: 25, gain: 3\n# 1,2,3\n" + HEADED.replace("\n", "\n# 4,5,6\n", 2),
    "footer": HEADED + "End of recording\n",
    "joined files": "a,b,c\n" + ROWS.replace("\n", "\na,b,c\n", 1),
    "aligned": "".join("".join(f"{x:10.2f}" for x in row) + "\n" for row in VALUES),
    "comma and space": HEADED.replace(",", ", "),
    "old Mac": HEADED.replace("\n", "\r"),
    "money": "".join(",".join(f'"${x:,.2f}"' for x in row) + "\n" for row in VALUES),
    "German thousands": "".join(
        ";".join(f"{x:,.2f}" for x in row).translate({44: 46, 46: 44}) + "\n" for row in VALUES
    ),
    "R": '"a","b","c"\n' + prefixed(None, '"{}"'.format),
    "rare notes": prefixed("notes", lambda index: {0: "start", 50: "3", 70: "door"}.get(index, "")),
    "notes of two lines": prefixed("note", '"left,\ntake {}"'.format),
    "inch marks": prefixed("part", '{}" long nail'.format),
    "a film like a total": prefixed("title", lambda index: f"Total Recall {index}"),
    "a date and a time on top": "2024-05-01\n10:00:00\n" + HEADED,
    "fenced": "```\n" + HEADED + "```\n",
    "units that are signs": "a,b,c\n%,\u2013,$\n" + ROWS,
    "wavelengths as headings": ",400.5,401.0,401.5\n" + prefixed(None, str),
    "even steps as headings": "Zeit,400,410,420\n" + prefixed(None, str),
    "numbered pictures": prefixed("picture", lambda index: f"{index * 7 % 11:04}.jpg"),
    "a clock with its unit": prefixed("Zeit", lambda index: f"{index / 10}s"),
    "counted with a hash": prefixed("take", "#{}".format),
    "a note with a number": prefixed("note", lambda index: "2 cars" * (index == 5)),
    "drop-frame timecode": "a,b,c,at\n" + ROWS.replace("\n", ",00:00:01;12\n"),
    "tabs beside spaces": prefixed("at", "{} ms".format).replace(",", "\t"),
    "indented by a tab": "\t" + HEADED.replace(",", " ").replace("\n", "\n\t"),
    "joined with marks": "\ufeffa,b,c\n" + ROWS.replace("\n", "\n\ufeffa,b,c\n", 1),
    **{heading: prefixed(heading, str) for heading in ("Time (s)", "frame_no", "INDEX", "t", "#")},
}


@pytest.mark.parametrize("form", SAME)
def test_tables_as_people_save_them(tmp_path, form):
    np.testing.assert_array_equal(load(tmp_path, SAME[form]).values, VALUES)


@pytest.mark.parametrize("above", ["a,b\n", "Run 7\na,b\n", "Run 7, left\na,b\n"])
def test_a_first_row_that_counts_is_data_under_a_header(tmp_path, above):
    assert load(tmp_path, above + "0,1\n0.5,2\n1,3\n").values[0].tolist() == [0, 1]


def test_a_title_over_two_columns_is_not_r_s_header(tmp_path):
    assert load(tmp_path, "Run 7\n" + "1.5,4\n0.5,2\n2.5,3\n" * 3).values.shape == (9, 2)


@pytest.mark.parametrize(
    "rows",
    [["1,2,3,4"] * 4 + ["4.5,1,0,2"] * 9, ["1,2,3,4", "7,3,9,1"], ["0,1"] * 2 + ["2,.5"] * 9],
)
def test_a_first_row_that_rises_is_a_frame_among_its_like(tmp_path, rows):
    assert len(load(tmp_path, "\n".join(rows)).values) == len(rows)


def test_a_name_that_looks_like_a_pattern(tmp_path):
    (tmp_path / "a1.csv").write_text("1,2\n3,4\n")
    assert load(tmp_path, ROWS, "a[1]*.csv").values.shape == (80, 3)


STEPS = np.arange(80)
CLOCKS = {
    "counter": STEPS + 1000,
    "rounded": (STEPS / 30).round(2),
    "epoch": 1_700_000_000_000_000_000 + STEPS * 20_000_000,
    "irregular": np.random.default_rng(0).exponential(size=80).cumsum(),
    "coarse": STEPS // 8,
    "wrapping": STEPS % 32,
    "newest first": -STEPS,
}
MEASUREMENTS = {
    "noise": VALUES[:, 0],
    "noisy drift": STEPS + VALUES[:, 0] / 300,
    "levels that rise": np.repeat([0, 1, 2, 3], 20),
    "wave": np.sin(STEPS / 9),
}


@pytest.mark.parametrize("heading", ["Zeit", None])
@pytest.mark.parametrize("kind", CLOCKS | MEASUREMENTS)
def test_a_clock_is_known_by_its_values(tmp_path, heading, kind):
    source = load(tmp_path, prefixed(heading, (CLOCKS | MEASUREMENTS)[kind].__getitem__))
    assert source.values.shape == (80, 3 if kind in CLOCKS else 4)


def test_a_rising_column_is_a_feature_where_there_is_no_other():
    for others in ({}, {"tick": STEPS}, {"time": STEPS}):
        assert open_source(pd.DataFrame(others | {"km": STEPS**2})).timeline.columns == ("km",)


@pytest.mark.parametrize("heading", ["frame_difference", "reaction time", "speed"])
def test_a_feature_is_not_taken_for_a_label(tmp_path, heading):
    assert load(tmp_path, prefixed(heading, lambda index: index % 3)).values.shape == (80, 4)


@pytest.mark.parametrize("heading", ["T", "NO", "sample"])
def test_a_doubtful_heading_is_a_label_only_if_its_column_never_falls(tmp_path, heading):
    assert load(tmp_path, prefixed(heading, str)).values.shape == (80, 3)
    assert load(tmp_path, prefixed(heading, lambda index: index % 7)).values.shape == (80, 4)
    assert open_source(pd.DataFrame({heading: [2, 1], "a": [0, 1]})).values.shape == (2, 2)


def test_labels_name_the_rows_and_give_times_where_their_unit_is_known(tmp_path):
    timeline = load(tmp_path, SAME["dates"], start=10, end=12).timeline
    assert timeline.names == ("2024-01-01 10:00:10", "2024-01-01 10:00:11")
    assert (timeline.first_frame, timeline.times.tolist()) == (10, [10, 11, 12])
    assert load(tmp_path, SAME["Time (s)"]).timeline.times[-1] == 80
    counted = load(tmp_path, SAME["frame_no"]).timeline
    assert (counted.names[:2], counted.times) == (("0", "1"), None)
    assert load(tmp_path, SAME["bare dates"]).timeline.times is None


def test_times_follow_their_zone_when_the_clocks_go_back(tmp_path):
    moments = pd.date_range("2024-10-27 01:30", periods=80, freq="2min", tz="Europe/Paris")
    assert load(tmp_path, prefixed("when", moments.__getitem__)).timeline.times[-1] == 9600


def test_columns_are_chosen_by_heading_or_position(tmp_path):
    text = prefixed("frame", str)
    np.testing.assert_array_equal(
        load(tmp_path, text, columns=["C", "2"]).values, VALUES[:, [2, 0]]
    )
    assert load(tmp_path, text, columns="frame").values[-1] == 79
    with pytest.raises(ReelcutError, match="columns are frame, a, b, c"):
        load(tmp_path, text, columns=["d"])


@pytest.mark.parametrize(
    ("heading", "step"),
    [("seconds_elapsed", 1), ("timeMs", 1e-3), ("t [µs]", 1e-6), ("v (m/s)", None), ("Zeit", None)],
)
def test_a_heading_gives_the_unit_of_time(tmp_path, heading, step):
    timeline = load(tmp_path, prefixed(heading, str)).timeline
    assert timeline.columns == ("a", "b", "c")
    assert timeline.time_column == (step and heading)
    assert step is None or timeline.times[1] == step


def test_a_row_of_units_gives_the_unit_of_time(tmp_path):
    timeline = load(tmp_path, "Run 7\nt,a,b,c\nms,g,g,g\n" + prefixed(None, str)).timeline
    assert (timeline.time_column, timeline.times[1], timeline.skipped_lines) == ("t", 1e-3, (1, 3))


def test_lines_that_are_not_frames_are_reported(tmp_path):
    assert load(tmp_path, SAME["totals"]).timeline.skipped_lines == (82,)
    assert load(tmp_path, SAME["footer"]).timeline.skipped_lines == (82,)
    assert load(tmp_path, SAME["pandas without index"]).timeline.skipped_lines == (1,)
    assert load(tmp_path, SAME["blank lines"]).timeline.skipped_lines == ()


@pytest.mark.parametrize(
    ("text", "n_frames", "n_missing"),
    [
        (HEADED + "\n1,,3\n", 81, 1),
        (HEADED + "1,2", 81, 1),
        ("1,,3\n" + ROWS, 81, 1),
        ("n/a,#DIV/0!,3\n" + ROWS, 81, 2),
        ("\u2014,N.A.,3\n-nan(ind),nil,3\n" + ROWS, 82, 4),
        ("a,note\n,\nerr,door\n-,\n" + "1,\n3,\n2,\n" * 3, 12, 3),
        ("a,b,c\n1,,\n3,,\n2,,\nsensors ready\n" + ROWS, 83, 6),
        ("a,b,c\nNaN,NaN,NaN\n" + ROWS, 81, 3),
        ("a,b,c\n" + "err,err,err\n" * 3 + ROWS, 83, 9),
        ("a,b,c\n" + "-,-,-\n" * 2 + ROWS, 82, 6),
        ("a,b,c\n,,\n" + ROWS + ",,\n" + ROWS, 162, 6),
        ((HEADED + ",,\n" + ROWS).replace(",", "\t"), 161, 3),
        ('a\n1\n""\n2\n3\n', 4, 1),
        ("error\n1\n3\n2\n", 3, 0),
        ("a,b\n1,True\n3,FALSE\n2,\n", 3, 1),
    ],
)
def test_missing_values_keep_their_rows(tmp_path, text, n_frames, n_missing):
    source = load(tmp_path, text)
    assert (len(source.values), source.timeline.n_missing) == (n_frames, n_missing)
    assert np.isfinite(source.values).all()


@settings(max_examples=25)
@given(st.integers(0, 999), st.sampled_from([",", ";", "\t"]), st.booleans(), st.integers(1, 4))
def test_what_pandas_writes_comes_back_row_for_row(tmp_path_factory, seed, mark, index, width):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(0, 2000, (30, width)).round(2))
    table[:-1] = table[:-1].mask(rng.random((29, width)) < 0.3)
    text = table.add_prefix("c").to_csv(sep=mark, index=index, decimal=",."[mark != ";"])
    if width > 1 or index or mark != ";":  # One column of decimal commas is ambiguous.
        values = load(tmp_path_factory.mktemp("table"), text).values
        np.testing.assert_array_equal(values[table.notna()], table.to_numpy()[table.notna()])


def test_leading_thousands_are_rows(tmp_path):
    text = 'day,close\n2024-01-01,"1,300"\n2024-01-02,"1,002.5"\n' + "2024-01-03,999\n" * 9
    assert load(tmp_path, text).values[:3, 0].tolist() == [1300, 1002.5, 999]


def test_millions_with_points(tmp_path):
    assert load(tmp_path, "a;b\n1.234.567;2,5\n9.000.000,5;1,5\n").values[0, 0] == 1234567


def test_other_formats(tmp_path):
    np.testing.assert_array_equal(
        load(tmp_path, gzip.compress(HEADED.encode()), "a.CSV.gz").values, VALUES
    )
    np.testing.assert_array_equal(load(tmp_path, SAME["aligned"], "a.dat").values, VALUES)
    duckdb.sql(
        "SELECT TIMESTAMPTZ '2024-01-01' + to_seconds(i) AS seen, nullif(i % 3, 2) AS a,"
        " 'me' AS who, i < 5 AS b FROM range(10) AS rows(i)"
    ).write_parquet(str(tmp_path / "a[1].parquet"))
    timeline = open_source(tmp_path / "a[1].parquet").timeline
    assert (timeline.columns, timeline.n_missing, timeline.times[-1]) == (("a", "b"), 3, 10)
    for name in ("cut.parquet", "cut.csv.gz"):
        with pytest.raises(ReelcutError, match="damaged"):
            load(tmp_path, gzip.compress(HEADED.encode())[:99], name)


def test_encodings(tmp_path):
    text = "time (s)\tx\tok\n" + "".join(f"{n / 10}\t\u2212{n % 7}.49\tTrue\n" for n in range(60))
    assert load(tmp_path, text).values[0, 0] == -0.49
    assert load(tmp_path, ("Höhe,µm,°C\n" + ROWS).encode("cp1252")).timeline.columns[0] == "Höhe"
    text = ("高さ,b,c\n" + ROWS).encode("shift_jis")
    assert load(tmp_path, text, encoding="shift_jis").timeline.columns[0] == "高さ"
    for wrong in ("utf-8", "klingon"):
        with pytest.raises(ReelcutError, match="--encoding"):
            load(tmp_path, text, encoding=wrong)


def test_deeplabcut_points_that_are_unsure_are_gaps(tmp_path):
    names = pd.MultiIndex.from_product(
        [["net"], ["snout", "paw"], ["x", "y", "likelihood"]],
        names=["scorer", "bodyparts", "coords"],
    )
    table = pd.DataFrame(np.tile([[5.0, 6, 1], [6, 5, 0.9]], (20, 2)), columns=names)
    table.iloc[7, :3] = 900, 900, 0.1
    for source in (open_source(table), load(tmp_path, table.to_csv())):
        assert source.timeline.columns == ("snout x", "snout y", "paw x", "paw y")
        assert (source.timeline.n_missing, source.values.max().round()) == (2, 6)
        assert source.timeline.skipped_lines == ()


def test_a_part_of_an_overlong_table_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FRAMES", 50)
    with pytest.raises(ReelcutError, match="--start"):
        load(tmp_path, SAME["Time (s)"])
    np.testing.assert_array_equal(load(tmp_path, SAME["Time (s)"], start=40).values, VALUES[40:])
    assert len(open_source(VALUES, fps=1, end=9).values) == 9


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADED + "1,2 kg,3\n", r"row 82, column 2 \('b'\) holds '2 kg'"),
        ("a\nabout 1.5\n3\n2\n4\n", "row 2, column 1"),
        (HEADED + "1,inf,3\n", "row 82, column 2"),
        ("a,b,c\n" + "wait,wait,wait\n" * 2 + ROWS, "row 2, column 1"),
        ("a,b,c\n1,5,2,3\n" + ROWS, "line 2 has more than 3 cells"),
        (HEADED + "1,5,2,3\n", "line 82"),
        (prefixed("note", lambda index: '"' if index in (9, 30) else "ok"), "line 11: a quote"),
        (prefixed("note", lambda index: '"' if index == 9 else "ok"), "line 11: a quote"),
        ("a\tb\n" + "1,234\t999\n210\t5\n" * 3, "thousands"),
        ("value\n1,5\n2,25\n3,5\n", "one number or two"),
        ("a,b,c\n", "no columns of numbers"),
        ("a,b\nlow,1\nlow,2\n3,3\n", "row 2, column 1 .* holds 'low'"),
        ("event,start,key_frame,group\n1,0,4,1\n", "--cuts"),
        (HEADED + "\0\0", "line 82"),
        ("\n\n", "empty"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(tmp_path, text, message):
    with pytest.raises(ReelcutError, match=message):
        load(tmp_path, text)


@pytest.mark.parametrize("zone", [None, "Europe/Paris"])
def test_data_frames_follow_the_same_rules(zone):
    moments = pd.date_range("2024-01-01", periods=80, freq="2s", tz=zone)
    indexed = pd.DataFrame(VALUES, index=moments)
    for table in (indexed, indexed.reset_index(names="when").assign(frame=range(80), who="me")):
        source = open_source(table)
        np.testing.assert_array_equal(source.values, VALUES)
        assert source.timeline.times[-1] == 160
    assert open_source(indexed[0]).values.shape == (80, 1)
    assert open_source(pd.DataFrame({"a": [1, None, 3, "?"]})).timeline.n_missing == 2
    assert open_source(pd.DataFrame({"a": [1, None]}, dtype="Int64")).timeline.n_missing == 1
    with pytest.raises(ReelcutError, match=r"row 3, column 1 \('a'\) holds 'x'"):
        open_source(pd.DataFrame({"a": [1, 2, 3, "x"]}))
    with pytest.raises(ReelcutError, match="no columns of numbers"):
        open_source(pd.DataFrame())
