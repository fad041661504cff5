import psutil
import pytest

from reelcut import memory as free_memory


@pytest.mark.parametrize("name", ["memory.max", "memory/memory.limit_in_bytes"])
def test_a_containers_limit_counts(tmp_path, monkeypatch, name):
    monkeypatch.setattr(free_memory, "CGROUP", tmp_path)
    (tmp_path / "memory").mkdir()
    (tmp_path / name).write_text(f"{psutil.Process().memory_info().rss + 50_000_000}\n")
    assert free_memory.free_memory_bytes() == pytest.approx(50_000_000, rel=0.1)
    (tmp_path / name).write_text("max\n")
    assert free_memory.free_memory_bytes() == pytest.approx(
        psutil.virtual_memory().available, rel=0.5
    )
