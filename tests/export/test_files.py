import errno
import json
import os
import stat
from pathlib import Path

import pytest

from reelcut.errors import ReelcutError
from reelcut.export.files import check_outputs, drafting, together
from reelcut.export.records import read_record


def save(path, text="new", *, source=None, force=False, **options):
    with drafting(path, source=source, force=force, **options) as draft:
        draft.path.write_text(text)


def save_folder(path, names, text="new", *, source=None, force=False, **options):
    with drafting(path, source=source, force=force, folder=True, **options) as draft:
        for name in names:
            (draft.path / name).parent.mkdir(exist_ok=True)
            (draft.path / name).write_text(text)


def contents(folder):
    return {
        str(path.relative_to(folder)): path.read_text() if path.is_file() else None
        for path in folder.rglob("*")
    }


@pytest.fixture(autouse=True)
def _inside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_outputs_appear_together_at_the_end(tmp_path):
    with together():
        save("deep/er/a.csv")
        save_folder("b", ["1.png"])
        assert not Path("deep").exists()
        assert not Path("b").exists()
    assert {path.name for path in tmp_path.iterdir()} == {"deep", "b"}
    assert Path("deep/er/a.csv").read_text() == Path("b/1.png").read_text() == "new"


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "full"), ReelcutError)],
)
def test_a_fault_leaves_everything_as_it_was(tmp_path, fault, raised):
    save("a.csv", "old")
    save_folder("b", ["1.png"], "old")
    before = contents(tmp_path)

    def run():
        with together():
            save("a.csv", force=True)
            save_folder("b", ["2.png"], force=True)
            with drafting("new/c.csv", source=None, force=False) as draft:
                draft.path.write_text("half")
                raise fault

    with pytest.raises(raised, match="c.csv.*free some space" if raised is ReelcutError else None):
        run()
    assert contents(tmp_path) == before


@pytest.mark.parametrize("step", range(1, 12))
def test_ctrl_c_after_any_rename_is_undone(tmp_path, monkeypatch, step):
    def run(text, names):
        with together():
            save("a.csv", text, force=True, record={"run": text})
            save_folder("b", names, text, force=True)

    run("old", ["1.png", "x/2.png"])
    before, rename, calls = contents(tmp_path), Path.rename, []

    def interrupted(source, target):
        rename(source, target)
        calls.append(source)
        if len(calls) == step:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run("new", ["1.png", "3.png", "y/4.png"])
    assert contents(tmp_path) == before


def test_permissions_follow_the_umask():
    before = os.umask(0o027)
    try:
        save("a.csv")
        save_folder("b", ["1.png"])
    finally:
        os.umask(before)
    modes = [stat.S_IMODE(Path(name).stat().st_mode) for name in ("a.csv", "b", "b/1.png")]
    assert modes == [0o640, 0o750, 0o640]


def test_only_force_replaces_an_output():
    save("a.csv", "old")
    Path("b").mkdir()
    save_folder("b", ["1.png"])  # An empty folder is nothing to lose.
    with pytest.raises(ReelcutError, match="--force"):
        save("a.csv")
    with pytest.raises(ReelcutError, match="--force"):
        save_folder("b", ["2.png"])
    save("a.csv", force=True)
    assert Path("a.csv").read_text() == "new"


def test_an_output_that_appears_during_the_run_is_kept():
    def run():
        with together():
            save("a.csv")
            Path("a.csv").write_text("theirs")

    with pytest.raises(ReelcutError, match="--force"):
        run()
    assert Path("a.csv").read_text() == "theirs"


def test_force_on_a_folder_replaces_only_what_reelcut_wrote(tmp_path):
    save_folder("b", ["1.png", "x/2.png", "y/3.png"], "old")
    Path("b/notes.txt").write_text("mine")
    Path("b/y/notes.txt").write_text("mine")
    save_folder("b", ["4.png"], force=True)
    left = contents(tmp_path / "b")
    del left[".reelcut.json"]
    assert left == {"4.png": "new", "notes.txt": "mine", "y": None, "y/notes.txt": "mine"}
    with pytest.raises(ReelcutError, match="did not write"):
        save_folder("b", ["notes.txt"], force=True)
    assert Path("b/notes.txt").read_text() == "mine"
    assert Path("b/4.png").exists()


def test_a_sidecar_cannot_claim_files_outside_its_folder():
    Path("b").mkdir()
    Path("mine.txt").write_text("mine")
    Path("b/up").symlink_to("..")
    Path("b/.reelcut.json").write_text(json.dumps({"files": ["../mine.txt", "up/mine.txt"]}))
    save_folder("b", ["1.png"], force=True)
    assert Path("mine.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "output", ["in/a.csv", "in/../in/a.csv", "soft.csv", "hard.csv", "ln/a.csv"]
)
def test_an_input_is_never_overwritten(output):
    save("in/a.csv", "input")
    Path("soft.csv").symlink_to("in/a.csv")
    Path("hard.csv").hardlink_to("in/a.csv")
    Path("ln").symlink_to("in")
    with pytest.raises(ReelcutError, match="never overwritten"):
        save(output, source="in/a.csv", force=True)
    with pytest.raises(ReelcutError, match="never overwritten"), together(["soft.csv"]):
        save(output, force=True)
    assert Path("in/a.csv").read_text() == "input"


def test_an_input_is_safe_from_a_folder_that_holds_it():
    save_folder("clips", ["event-001.mp4"], "input")
    with pytest.raises(ReelcutError, match="never overwritten"):
        save_folder("clips", ["event-001.mp4"], source="clips/event-001.mp4", force=True)
    Path("album").mkdir()
    Path("album/link.jpg").symlink_to("../clips/event-001.mp4")
    for folder in ("clips", "album"):
        with pytest.raises(ReelcutError, match="never overwritten"):
            save_folder(folder, ["a"], source="album", force=True)
    with pytest.raises(ReelcutError, match="input photos"):
        save("album/IMG_1.tif", source="album", force=True)
    save("album/events.json", source="album")
    save("album/events.json", source="album", force=True)


@pytest.mark.parametrize(
    ("files", "folders", "message"),
    [
        (["a.csv", "./a.csv"], [], "two outputs"),
        (["a.csv", "A.CSV"], [], "two outputs"),
        (["b/a.csv"], ["b"], "one inside the other"),
        (["folder"], [], "not a regular file"),
        ([], ["file"], "not a folder"),
        (["file/a.csv"], [], "not a folder"),
        (["x" * 300 + ".csv"], [], "too long"),
    ],
)
def test_impossible_outputs_are_refused(files, folders, message):
    Path("folder").mkdir()
    Path("file").touch()
    with pytest.raises(ReelcutError, match=message):
        check_outputs(files, folders=folders, force=True)


def test_two_saves_cannot_share_a_path():
    with together():
        save("a.csv")
        with pytest.raises(ReelcutError, match="two outputs"):
            save("a.csv", force=True)


def test_a_record_stands_only_for_the_output_it_came_with():
    save("a.csv", record={"n": 1})
    save_folder("b", ["1.png"], record={"n": 2})
    assert [read_record(name) for name in ("a.csv", "b", "none.csv")] == [{"n": 1}, {"n": 2}, None]
    Path("a.csv").write_text("edited since")
    Path("b/1.png").unlink()
    assert read_record("a.csv") is read_record("b") is None
    save("a.csv", force=True)
    assert read_record("a.csv") is None


@pytest.mark.parametrize("name", ["a.json", "a.tif"])
@pytest.mark.parametrize(
    "content", [b"", b"\xff\xfe junk", b'{"record": 3}', b"II*\0\x08\0\0\0\x09"]
)
def test_a_foreign_file_has_no_record(name, content):
    Path(name).write_bytes(content)
    assert read_record(name) is None
