"""Time and peak memory of events on feature sequences, beside ruptures and dense NumPy."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from bench.data import run
from bench.measure import cpu_seconds, print_table, process_cost
from reelcut.events.segment import segment_events

N_COLUMNS = 64
TWO_HOURS = 200_000

# Each child loads its input, so that its peak holds the input once and no temporary copy.
LOAD = "import sys, numpy; features = numpy.load(sys.argv[1])"
SEGMENT = f"{LOAD}; import reelcut; reelcut.segment_events(features, {{}})"


def steps(n_frames: int, n_events: int, n_columns: int = N_COLUMNS) -> tuple[np.ndarray, list[int]]:
    """Unit noise around means that differ by as much, and the boundaries."""
    rng = np.random.default_rng(0)
    ends = np.cumsum(rng.uniform(0.5, 1.5, n_events))
    ends = np.round(ends * n_frames / ends[-1]).astype(int)
    features = rng.standard_normal((n_frames, n_columns))
    for event in np.split(features, ends[:-1]):
        event += rng.standard_normal(n_columns)
    return features, ends[:-1].tolist()


def dense_paper(features: np.ndarray, n_events: int) -> list[int]:
    """The published method as one would write it with K x K arrays. The merging is ours."""
    from scipy.spatial.distance import cdist
    from sklearn.decomposition import PCA

    from reelcut_kernels.events.merge import merge_neighbours

    def components(rows: np.ndarray) -> np.ndarray:
        rows = rows - rows.mean(axis=0)
        rows /= rows.std(axis=0)
        return PCA(6, copy=False, random_state=0).fit_transform(rows)

    padded = np.pad(components(features), ((2, 2), (0, 0)), mode="reflect")
    patches = np.hstack([padded[offset : offset + len(features)] for offset in (0, 1, 3, 4)])
    rows = cdist(patches, patches, "sqeuclidean")
    rows *= -np.log(2) / np.median(rows)
    np.exp(rows, out=rows)
    rows /= rows.sum(axis=1, keepdims=True)
    embedded = np.ascontiguousarray(components(rows))
    order, _ = merge_neighbours(embedded, np.ones(len(embedded)), ward=False)
    return sorted(order[: n_events - 1].tolist())


def timed(call: Callable[[], list[int]], repeats: int) -> tuple[float, list[int]]:
    found = []
    return cpu_seconds(lambda: found.append(call()), repeats), found[0]


def ours(features: np.ndarray, **options: object) -> tuple[float, list[int]]:
    return timed(
        lambda: segment_events(features, **options).boundaries.tolist(),
        2 if len(features) > TWO_HOURS else 3,
    )


def exact(found: list[int], truth: list[int]) -> str:
    return f"{len(set(found) & set(truth))} of {len(found)}"


def against_peers() -> Iterator[list[object]]:
    import ruptures

    def kernel(features: np.ndarray, n_events: int) -> list[int]:
        return ruptures.KernelCPD("rbf").fit(features).predict(n_bkps=n_events - 1)[:-1]

    def bottom_up(features: np.ndarray, n_events: int) -> list[int]:
        return ruptures.BottomUp().fit(features).predict(n_bkps=n_events - 1)[:-1]

    for name, peer, n_frames, n_events, method in (
        ("dense NumPy", dense_paper, 6_000, 30, "paper"),
        ('ruptures `KernelCPD("rbf")`', kernel, 10_000, 30, None),
        ("ruptures `BottomUp()`", bottom_up, 1_000_000, 1_000, None),
    ):
        features, truth = steps(n_frames, n_events)
        seconds, found = ours(features, n_events=n_events, method=method)
        repeats = 1 if n_frames > 100_000 else 2
        peer_seconds, theirs = timed(lambda: peer(features, n_events), repeats)  # noqa: B023
        yield [
            f"{n_frames:,} x {N_COLUMNS}, {n_events:,} events, {method or 'default'}",
            seconds,
            name,
            peer_seconds,
            f"{peer_seconds / seconds:.1f}x",
            exact(found, truth),
            exact(theirs, truth),
            "yes" if found == theirs else "no",
        ]


def growth() -> Iterator[list[object]]:
    def walk(n_frames: int) -> np.ndarray:
        return np.random.default_rng(0).standard_normal((n_frames, N_COLUMNS)).cumsum(axis=0)

    for name, make in (
        ("Events of 1,000 frames", lambda n_frames: steps(n_frames, n_frames // 1000)[0]),
        ("Events of 20 frames", lambda n_frames: steps(n_frames, n_frames // 20)[0]),
        ("White noise", lambda n_frames: steps(n_frames, 1)[0]),
        ("A random walk", walk),
    ):
        (small, _), (large, found) = ours(make(100_000)), ours(make(1_000_000))
        yield [name, small, large, f"{large / small:.1f}x", len(found) + 1]


def recuts() -> Iterator[list[object]]:
    for n_frames, n_events in ((10_000, 30), (1_000_000, 1_000)):
        events = segment_events(steps(n_frames, n_events)[0])
        seconds = cpu_seconds(lambda: events.cut(2 * n_events))  # noqa: B023
        yield [f"{n_frames:,}", 2 * n_events, seconds]


def memory() -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "features.npy")
        for n_frames, n_events, n_columns, kind, options in (
            (50_000, 30, N_COLUMNS, "float64", "n_events=30, method='paper'"),
            (TWO_HOURS, 2_000, 128, "float32", ""),
            (1_000_000, 1_000, N_COLUMNS, "float64", "n_events=1000"),
            (1_000_000, 50_000, N_COLUMNS, "float64", ""),
        ):
            make = (
                "import sys, numpy; from bench.events_speed import steps; numpy.save(sys.argv[1], "
                f"steps({n_frames}, {n_events}, {n_columns})[0].astype('{kind}'))"
            )
            process_cost(sys.executable, "-c", make, path)
            cost = process_cost(sys.executable, "-c", SEGMENT.format(options), path)
            size = path.stat().st_size / 1e6
            name = f"{n_frames:,} x {n_columns} {kind}, {n_events:,} events"
            name += ", paper" * ("paper" in options)
            yield [name, cost.seconds, *map(round, (size, cost.megabytes, cost.megabytes - size))]


def main(data: Path) -> None:
    """The inputs are generated, so `data` is not read."""
    for options in ("n_events=3", "method='paper'"):  # Fill the kernels' cache.
        warm = f"import reelcut; reelcut.segment_events([0, 1, 5] * 99, {options})"
        process_cost(sys.executable, "-c", warm)
    print_table(
        "Events: whole process",
        ["Input", "CPU s", "Input MB", "Peak MB", "Peak beyond the input, MB"],
        memory(),
    )
    print_table(
        "Events beside peers",
        ["Input", "CPU s", "Peer", "Its CPU s", "Ratio", "Exact", "Its exact", "Same boundaries"],
        against_peers(),
    )
    print_table(
        "Events at ten times the length, automatic count",
        [f"Input, {N_COLUMNS} columns", "100,000: CPU s", "1,000,000: CPU s", "Ratio", "Events"],
        growth(),
    )
    print_table("Events: another count with `cut`", ["Frames", "Count", "CPU s"], recuts())


if __name__ == "__main__":
    run(main)
