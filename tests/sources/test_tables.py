import numpy as np
import pandas as pd
import pytest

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
    **{heading: prefixed(heading, str) for heading in ("Time (s)", "frame_no", "INDEX", "t", "#")},
}


@pytest.mark.parametrize("form", SAME)
def test_tables_as_people_save_them(tmp_path, form):
    np.testing.assert_array_equal(load(tmp_path, SAME[form]).values, VALUES)


@pytest.mark.parametrize("above", ["a,b\n", "Run 7\na,b\n", "Run 7, left\na,b\n"])
def test_a_first_row_that_counts_is_data_under_a_header(tmp_path, above):
    assert load(tmp_path, above + "0,1\n0.5,2\n1,3\n").values[0].tolist() == [0, 1]


def test_a_name_that_looks_like_a_pattern(tmp_path):
    (tmp_path / "a1.csv").write_text("1,2\n3,4\n")
    assert load(tmp_path, ROWS, "a[1]*.csv").values.shape == (80, 3)


@pytest.mark.parametrize("heading", ["frame_difference", "reaction time", "speed"])
def test_a_feature_is_not_taken_for_a_label(tmp_path, heading):
    assert load(tmp_path, prefixed(heading, str)).values.shape == (80, 4)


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
    assert load(tmp_path, SAME["frame_no"]).timeline.times is None
    assert load(tmp_path, SAME["bare dates"]).timeline.times is None


def test_columns_are_chosen_by_heading_or_position(tmp_path):
    text = prefixed("frame", str)
    np.testing.assert_array_equal(
        load(tmp_path, text, columns=["C", "2"]).values, VALUES[:, [2, 0]]
    )
    assert load(tmp_path, text, columns="frame").values[-1] == 79
    with pytest.raises(ReelcutError, match="columns are frame, a, b, c"):
        load(tmp_path, text, columns=["d"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADED + "\n1,,3\n", r"row 83, column 2 \('b'\) is empty"),
        (HEADED + "1,2\n", r"row 82, column 3 \('c'\) is empty"),
        ("1,,3\n" + ROWS, "row 1, column 2 is empty"),
        ("n/a,2,3\n" + ROWS, "row 1, column 1 holds 'n/a'"),
        ("a,b,c\nNaN,NaN,NaN\n" + ROWS, "row 2, column 1"),
        (HEADED + "1,2 kg,3\n", "'2 kg'"),
        ("a,b,c\n1,5,2,3\n" + ROWS, "row 2, column 4 holds '3', where"),
        (HEADED + "1,5,2,3\n", "line 82"),
        (european(HEADED) + "1.234;2;3\n", "'1.234'"),
        ("a\tb\n1,234\t999\n2,100\t5\n", "thousands"),
        ("value\n1,5\n2,25\n3,5\n", "one number or two"),
        ("a,b,c\n", "no columns of numbers"),
        ('a\n1\n""\n2\n3\n', "row 3, column 1 .* is empty"),
        ("a,b\nlow,1\nlow,2\n3,3\n", "row 2, column 1 .* holds 'low'"),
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
    with pytest.raises(ReelcutError, match=r"row 1 .*column 1 \('a'\)"):
        open_source(pd.DataFrame({"a": [1, None]}))
    with pytest.raises(ReelcutError, match="not all numbers"):
        open_source(pd.DataFrame({"a": [1, 2, 3, "?"]}))
