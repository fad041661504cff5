import os
import subprocess
import sys

import pytest

HEAD = "from reelcut_kernels.policy import kernel\n"


def test_a_cached_kernel_never_runs_a_stale_callee(tmp_path):
    caller = "from callee import inner\n@kernel()\ndef outer(): return inner()\nprint(outer())"
    (tmp_path / "caller.py").write_text(HEAD + caller)
    for value in (1, 22):
        (tmp_path / "callee.py").write_text(f"{HEAD}@kernel()\ndef inner(): return {value}")
        command = [sys.executable, "-c", "import caller"]
        assert int(subprocess.check_output(command, cwd=tmp_path)) == value


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_an_emptied_cache_file_is_written_again(tmp_path, pattern):
    (tmp_path / "one.py").write_text(f"{HEAD}@kernel()\ndef one(): return 1\nassert one() == 1")
    command = [sys.executable, "-c", "import one; print(sum(one.one.stats.cache_hits.values()))"]
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.check_output(command, cwd=tmp_path, env=env)
    next(tmp_path.rglob(pattern)).write_bytes(b"")
    hits = [int(subprocess.check_output(command, cwd=tmp_path, env=env)) for _ in range(2)]
    assert hits == [0, 1]


def test_a_cached_kernel_runs_without_the_compiler(tmp_path):
    body = "import numpy as np\n@kernel()\ndef ones(): return np.ones(3)\nassert ones().sum() == 3"
    (tmp_path / "ones.py").write_text(HEAD + body)
    command = [sys.executable, "-c", "import ones, sys; print('numba.np.arraymath' in sys.modules)"]
    imported = [subprocess.check_output(command, cwd=tmp_path, text=True) for _ in range(2)]
    assert imported == ["True\n", "False\n"]
