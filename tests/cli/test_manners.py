import os
import pty
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import reelcut
from tests.cli.running import COMMAND, spawn
from tests.media import shots, write_video


@pytest.fixture(autouse=True)
def steps(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("steps.npy", np.repeat([0.0, 5.0], 37))


QUICK = ["events", "steps.npy", "--method", "paper", "--local", "-n", "2"]


@pytest.mark.parametrize("command", [[], ["events"], ["regions"], ["score"], ["demo"]])
def test_help_imports_nothing_heavy(command):
    run = spawn(*command, "--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert (run.returncode, run.stdout[:6]) == (0, "Usage:")
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numba", "numpy", "av", "cv2"}


def test_every_public_name_loads():
    assert all(getattr(reelcut, name) for name in reelcut.__all__)


def test_an_error_is_one_plain_line():
    run = spawn("events", "no\x1b[2Jsuch.mp4")
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (1, "", 1)
    assert "\x1b" not in run.stderr


def test_two_first_runs_at_once_say_that_they_compile(tmp_path):
    cache = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    first = [
        subprocess.Popen([*COMMAND, *QUICK], env=os.environ | cache, stderr=subprocess.PIPE)
        for _ in range(2)
    ]
    assert b"compiling" in b"".join(process.communicate()[1] for process in first)
    assert [process.returncode for process in first] == [0, 0]
    assert spawn(*QUICK, env=cache).stderr == ""
    assert not list((tmp_path / "cache").glob("regions*"))


def test_kernels_run_with_nowhere_to_cache():
    # Permissions do not bind root, so leave Numba one place to try, and make it impossible.
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserWideCacheLocator"}
    run = spawn(*QUICK, env=nowhere | {"HOME": "/dev/null", "XDG_CACHE_HOME": "/dev/null"})
    assert (run.returncode, "2 events" in run.stdout, "every run" in run.stderr) == (0, True, True)


def test_a_closed_stdout_still_gives_the_file(tmp_path):
    run = spawn(*QUICK, "-o", "e.json", preexec_fn=lambda: os.close(1))
    assert (run.returncode, reelcut.load_events("e.json").n_events) == (0, 2)


@pytest.mark.parametrize("swallow", ["Finalised()", "swallow()"])
def test_an_interrupt_that_is_swallowed_comes_again(swallow):
    program = f"""
import signal, time
from reelcut.cli.interrupts import Interrupts

class Finalised:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

def swallow():
    try:
        signal.raise_signal(signal.SIGTERM)
    except BaseException:
        pass

try:
    with Interrupts():
        try:
            {swallow}
            for _ in range(6000):
                time.sleep(0.01)
        finally:
            time.sleep(0.3)
            print("tidied")
except KeyboardInterrupt:
    print("interrupted")
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (run.stdout.split(), run.stderr) == (["tidied", "interrupted"], "")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run_leaves_nothing(tmp_path, number):
    write_video("long.mp4", shots((400,), (144, 256)), options={"preset": "ultrafast"})
    before = set(tmp_path.iterdir())
    with subprocess.Popen(
        [*COMMAND, "regions", "long.mp4", "-o", "labels.npy", "--overlay", "o.mp4"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not any(
            path.stat().st_size > 1000 for path in tmp_path.glob(".reelcut-*/*/labels.npy")
        ):
            time.sleep(0.01)
        process.send_signal(number)
        assert b"Traceback" not in process.communicate()[1]
    assert (process.returncode, set(tmp_path.iterdir())) == (130, before)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_batch_takes_its_workers_with_it(tmp_path, number):
    long = write_video(
        tmp_path / "a.mp4", shots((400,), (144, 256)), options={"preset": "ultrafast"}
    )
    (tmp_path / "b.mp4").write_bytes(long.read_bytes())
    command = [*COMMAND, "regions", "a.mp4", "b.mp4", "--jobs", "2", "--out-dir", "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while process.poll() is None and len(list(tmp_path.glob("out/.reelcut-draft-*"))) < 2:
            time.sleep(0.01)
        process.send_signal(number)
        # The pipe closes only when the last worker has gone.
        assert b"Traceback" not in process.communicate(timeout=120)[1]
    assert not list(tmp_path.glob("out/*.tif"))
    if number == signal.SIGTERM:
        assert (process.returncode, list((tmp_path / "out").iterdir())) == (130, [])


def test_progress_shows_on_a_terminal_only():
    write_video("clip.mp4", shots())
    # Slow the frames down, since a bar waits a moment before it shows.
    program = """
import time
from reelcut.cli.main import main
from reelcut.media.display import Display
image = Display.image
Display.image = lambda *given, **named: time.sleep(0.01) or image(*given, **named)
main()
"""
    command = [sys.executable, "-c", program, "events", "clip.mp4"]
    reader, terminal = pty.openpty()
    subprocess.run(["stty", "rows", "24", "columns", "80"], stdin=terminal, check=True)
    subprocess.run(command, stderr=terminal, check=True)
    assert b"/70 [" in os.read(reader, 1 << 16)
    assert b"/70" not in subprocess.run(command, capture_output=True, check=True).stderr
