import subprocess
import sys

HEAD = "from reelcut_kernels.policy import kernel\n"


def test_a_cached_kernel_never_runs_a_stale_callee(tmp_path):
    caller = "from callee import inner\n@kernel()\ndef outer(): return inner()\nprint(outer())"
    (tmp_path / "caller.py").write_text(HEAD + caller)
    for value in (1, 22):
        (tmp_path / "callee.py").write_text(f"{HEAD}@kernel()\ndef inner(): return {value}")
        command = [sys.executable, "-c", "import caller"]
        assert int(subprocess.check_output(command, cwd=tmp_path)) == value
