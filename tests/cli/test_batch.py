import hashlib
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from distributed import LocalCluster
from hypothesis import given
from hypothesis import strategies as st

from reelcut import ReelcutError, load_events
from reelcut.cli.batch import distinct_names
from reelcut.cli.task import Output, Task
from reelcut.cli.workers import outcomes_of
from reelcut.export.records import read_record
from tests.cli.running import COMMAND, FatalJob, call, spawn
from tests.media import shots, write_video


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, lengths in {"a": (20, 13), "b": (15, 18)}.items():
        Path(folder).mkdir()
        write_video(f"{folder}/clip.mp4", shots(lengths))
    Path("bad.mp4").write_text("not a video")


def test_a_bad_file_does_not_stop_the_rest():
    inputs = ["bad.mp4", "a/clip.mp4", "b/clip.mp4", "absent.mp4"]
    run = spawn("events", *inputs, "--jobs", 2, "--out-dir", "out")
    assert (run.returncode, run.stdout) == (1, "2 done, 0 skipped, 2 failed\n")
    assert "bad.mp4" in run.stderr
    assert "Traceback" not in run.stderr
    found = {path.name: load_events(path).boundaries.tolist() for path in Path("out").iterdir()}
    assert found == {"a_clip.mp4.json": [20], "b_clip.mp4.json": [15]}


@pytest.mark.parametrize(
    ("command", "more", "names"),
    [
        ("events", "-o json -o csv", ["clip.mp4.csv", "clip.mp4.json"]),
        ("regions", "--table regions.csv", ["clip.mp4.regions.csv", "clip.mp4.tif"]),
    ],
)
def test_a_rerun_skips_what_is_done(command, more, names):
    def run(*extra):
        return call(command, "a/clip.mp4", "--out-dir", "out", *extra).output

    assert "1 done" in run()
    assert "1 skipped" in run()
    assert "1 done" in run(*more.split())
    assert sorted(path.name for path in Path("out").glob("[!.]*")) == names
    assert "with other options; pass --force" in run("-n", 3)
    assert "1 done" in run("-n", 3, "--force")
    os.utime("a/clip.mp4")
    assert "1 skipped" in run("-n", 3)
    Path("b/clip.mp4").replace("a/clip.mp4")
    assert "from other data; pass --force" in run("-n", 3)


def test_one_input_s_output_never_replaces_another_input():
    Path("a/clip.mp4.csv").write_text("1\n2\n")
    with pytest.raises(ReelcutError, match="holds the input"):
        call("events", "a/clip.mp4", "a/clip.mp4.csv", "--out-dir", "a", "-o", "csv", "--force")


@given(
    st.sets(st.lists(st.sampled_from(["a", "A", "b", "a_b"]), min_size=1, max_size=3).map(tuple))
)
def test_names_never_collide(paths):
    sources = [Path("/z"), *(Path("/", *parts) for parts in paths)]
    assert len({name.casefold() for name in distinct_names(sources)}) == len(sources)


def test_an_input_that_kills_its_process_fails_alone():
    names = ["a/clip.mp4", "bad.mp4", "b/clip.mp4", "c.mp4", "d.mp4"]
    job = FatalJob(reading={}, detail=1)
    tasks = [Task(job, name, [Output("file", "x.json")], False) for name in names]
    outcomes = sorted(outcome[:2] for outcome in outcomes_of(tasks, 2, None))
    assert outcomes == [(name, "failed" if name == "bad.mp4" else "done") for name in sorted(names)]


@pytest.mark.parametrize(
    ("command", "name", "options"),
    [
        ("events -o csv -n 2", "clip.mp4.csv", {"n_events": 2, "detail": 1.0, "partial": False}),
        ("regions --end 0.2", "clip.mp4.tif", {"end": 0.2, "detail": 1.0, "partial": False}),
    ],
)
def test_records_are_those_of_the_first_release(command, name, options):
    call(*command.split(), "a/clip.mp4", "--out-dir", "out")
    digest = hashlib.sha256(Path("a/clip.mp4").read_bytes()).hexdigest()
    assert read_record(f"out/{name}") == {"input": digest, "options": options}


def test_a_cluster_finishes_though_a_worker_is_killed():
    for number in range(8):
        Path(f"{number}.mp4").write_bytes(Path("a/clip.mp4").read_bytes())
    inputs = [f"{number}.mp4" for number in range(8)]
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        options = ["--out-dir", "out", "--scheduler", cluster.scheduler_address]
        with subprocess.Popen([*COMMAND, "events", *inputs, "bad.mp4", *options]) as process:
            busy = []
            while not busy and process.poll() is None:
                time.sleep(0.01)
                busy = [one for one in list(cluster.scheduler.workers.values()) if one.processing]
            time.sleep(0.2)
            os.kill(busy[0].pid, signal.SIGKILL)
            assert process.wait(600) == 1
    for name in inputs:
        assert load_events(f"out/{name}.json").boundaries.tolist() == [20]
    assert not Path("out/bad.mp4.json").exists()
