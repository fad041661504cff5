"""One pass of coordinate search over the weights and constants of `level="objects"`.

It starts from the defaults, prints each step that scores clearly better, and scores every clip
about a hundred times.
"""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

from bench.data import run
from bench.objects_ablations import scorer
from reelcut.regions.objects.settings import DEFAULTS, Settings

FACTORS = 0.8, 1.25
# With so few clips, a smaller gain is one clip's luck.
CLEAR_GAIN = 0.004


def merit(scores: dict[str, float]) -> float:
    """One figure for all the sets."""
    errors = scores["average_error"] / 100 + scores["over_segmentation"] / 50
    return scores["j"] + scores["f"] - errors - scores["false_share"] / 20


def constants() -> Iterator[tuple[str, ...]]:
    """The path to each real number in the settings."""
    for field, value in asdict(DEFAULTS).items():
        if isinstance(value, float):
            yield (field,)
        elif isinstance(value, tuple):
            yield from ((field, part, term) for part, w in value._asdict().items() for term in w)


def scaled(settings: Settings, path: tuple[str, ...], factor: float) -> Settings:
    """With one constant times `factor`."""
    field, *rest = path
    value = getattr(settings, field)
    if not rest:
        return replace(settings, **{field: value * factor})
    part, term = rest
    weights = getattr(value, part)
    weights = {**weights, term: weights[term] * factor}
    return replace(settings, **{field: value._replace(**{part: weights})})


def main(data: Path) -> None:
    scores, best = scorer(data), DEFAULTS
    most = merit(scores(best))
    for path in constants():
        for factor in FACTORS:
            figures = scores(tried := scaled(best, path, factor))
            if merit(figures) > most + CLEAR_GAIN:
                best, most = tried, merit(figures)
                print(".".join(path), "times", factor, figures, flush=True)
                break
    print(best)


if __name__ == "__main__":
    run(main)
