import psutil
import pytest

from reelcut import memory


@pytest.mark.parametrize(
    ("membership", "name"),
    [
        ("0::/", "memory.max"),
        ("0::/slurm/job_7/step_0", "slurm/job_7/memory.max"),
        ("0::/user.slice/a:b.scope", "user.slice/a:b.scope/memory.max"),
        ("3:cpu,cpuacct:/\n4:memory:/docker/abc", "memory/memory.limit_in_bytes"),
        ("4:memory:/slurm/job_7", "memory/slurm/job_7/memory.limit_in_bytes"),
    ],
)
def test_the_limit_of_any_group_above_counts(tmp_path, monkeypatch, membership, name):
    monkeypatch.setattr(memory, "CGROUP", tmp_path)
    monkeypatch.setattr(memory, "MEMBERSHIP", tmp_path / "cgroup")
    (tmp_path / "cgroup").write_text(f"{membership}\n")
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text(f"{psutil.Process().memory_info().rss + 50_000_000}\n")
    assert memory.free_memory_bytes() == pytest.approx(50_000_000, rel=0.1)
    (tmp_path / name).write_text("max\n")
    assert memory.free_memory_bytes() == pytest.approx(psutil.virtual_memory().available, rel=0.5)
