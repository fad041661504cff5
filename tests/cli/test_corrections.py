"""`reelcut events --cuts`, and what the first release left on disk."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

import click
import numpy as np
import pytest

from reelcut import ReelcutError, load_events
from tests.cli.running import call
from tests.export.results import difference, read
from tests.media import shots, write_video

VERSION_1 = Path(__file__).parents[1] / "export/events/version-1.json"


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_video("a.mp4", shots())
    Path("cuts.csv").write_text("Start,Title\n0,Intro v1.2\n0:01,\n41,a/b\n")


def test_cuts_feed_every_output():
    outputs = ["-o", "e.json", "-o", "e.vtt", "--key-frames", "keys", "--split", "clips"]
    table = call("events", "a.mp4", "--cuts", "cuts.csv", *outputs, "--report", "r.html").output
    assert "3 events in 70 frames" in table
    assert load_events("e.json").boundaries.tolist() == [25, 41]
    assert "00:00:01.640 --> 00:00:02.800\na/b" in Path("e.vtt").read_text()
    stems = ["event-001-Intro v1.2", "event-002", "event-003-a b"]
    assert sorted(path.stem for path in Path("keys").glob("*.jpg")) == stems
    clips = [read(f"clips/{stem}.mp4")[0] for stem in stems]
    assert list(map(len, clips)) == [25, 16, 29]
    assert difference(np.concatenate(clips), shots()) < 8


def test_cuts_need_no_kernel():
    script = (
        "import sys; from reelcut.cli.main import reelcut;"
        "reelcut(['events', 'a.mp4', '--cuts', 'cuts.csv'], standalone_mode=False);"
        "sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_cuts_apply_to_a_saved_result_without_its_source():
    call("events", "a.mp4", "--level", "shots", "-o", "e.json")
    Path("a.mp4").unlink()
    Path("cuts.txt").write_bytes("33 海\n".encode("shift_jis"))
    call("events", "e.json", "--cuts", "cuts.txt", "--encoding", "shift_jis", "-o", "f.json")
    fixed = load_events("f.json")
    assert (fixed.boundaries.tolist(), fixed.kinds.tolist()) == ([33], ["cut"])
    assert fixed.titles == ("", "海")
    np.testing.assert_array_equal(fixed.change, load_events("e.json").change)


def test_cuts_apply_to_features():
    np.save("x.npy", np.zeros((50, 2)))
    assert "3 events in 50 rows" in call("events", "x.npy", "--fps", 5, "--cuts", "cuts.csv").output


def test_what_cannot_be_done_is_refused():
    with pytest.raises(click.UsageError, match="--n-events has nothing to change"):
        call("events", "a.mp4", "--cuts", "cuts.csv", "-n", 2)
    with pytest.raises(ReelcutError, match="never overwritten"):
        call("events", "a.mp4", "--cuts", "cuts.csv", "-o", "cuts.csv", "--force")
    with pytest.raises(ReelcutError, match=r"cuts\.csv, row 4: frame 41 is out of range"):
        call("events", "a.mp4", "--cuts", "cuts.csv", "--end", 1.2, "-o", "e.csv")
    assert not Path("e.csv").exists()
    call("events", "a.mp4", "--cuts", "cuts.csv", "-o", "e.csv")
    with pytest.raises(ReelcutError, match="--cuts"):
        call("events", "e.csv")


def test_a_batch_notices_an_edited_cut_list():
    command = ["events", "a.mp4", "--cuts", "cuts.csv", "--out-dir", "out"]
    assert "1 done" in call(*command).output
    assert "1 skipped" in call(*command).output
    Path("cuts.csv").write_text("30\n")
    assert "with other options" in call(*command).output


def test_a_batch_that_the_first_release_finished_is_skipped():
    digest = hashlib.sha256(Path("a.mp4").read_bytes()).hexdigest()
    record = {"input": digest, "options": {"n_events": 2, "detail": 1.0, "partial": False}}
    old = VERSION_1.read_text().replace('{"options": {"n_events": 2}}', json.dumps(record))
    Path("out").mkdir()
    Path("out/a.mp4.json").write_text(old)
    assert "0 done, 1 skipped" in call("events", "a.mp4", "-n", 2, "--out-dir", "out").output
    assert Path("out/a.mp4.json").read_text() == old
