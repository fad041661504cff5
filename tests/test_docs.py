"""Run the manual's examples: every `python` block, and every `reelcut` line of an `sh` block."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import reelcut
from reelcut.cli.demo_clip import write_clip
from tests.cli.running import call
from tests.media import shots, write_photos

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    write_clip(folder / "clip.mp4")
    write_photos(folder / "photos", shots())
    rng = np.random.default_rng(0)
    values = rng.normal(0, 4, (4, 3)).repeat(50, axis=0) + rng.normal(size=(200, 3))
    np.savetxt(folder / "features.csv", values, delimiter=",", header="x,y,z", comments="")
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, samples, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(samples, tmp_path / "work"))
    names = {}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S):
        if language == "python":
            exec(code, names)
        for line in code.replace("\\\n", " ").splitlines() if language == "sh" else ():
            if line.startswith("reelcut "):
                assert not call(*shlex.split(line, comments=True)[1:]).return_value, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_has_every_public_name():
    reference = (ROOT / "docs/python.md").read_text()
    assert [name for name in reelcut.__all__ if name not in reference] == []
