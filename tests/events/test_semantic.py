import json
import sys

import numpy as np
import pytest

from reelcut import ReelcutError, segment_events
from reelcut.events.describe import describe
from reelcut.sources.opening import open_frames
from tests.media import shots

MODEL = "timm/resnet18.a1_in1k"


def test_a_function_sees_every_frame_once_at_full_size():
    frames, batches = shots(), []

    def mean_colour(batch):
        batches.append(batch)
        return batch.mean(axis=(1, 2))

    assert segment_events(iter(frames), features=mean_colour).boundaries.tolist() == [20, 33, 53]
    np.testing.assert_array_equal(np.concatenate(batches), frames)


def test_the_features_decide_the_events():
    frames = shots()
    frames[:, 0, 0, 0] = np.arange(70) >= 42
    events = segment_events(frames, features=lambda batch: batch[:, 0, 0, 0].tolist())
    assert events.boundaries.tolist() == [42]


@pytest.mark.parametrize(
    ("features", "message"),
    [
        (3, "must be a function"),
        (lambda batch: None, "real numbers"),
        (lambda batch: ["a"] * len(batch), "real numbers"),
        (lambda batch: [[0] * n for n in range(len(batch))], "real numbers"),
        (lambda batch: 1.0, "one row a frame"),
        (lambda batch: np.zeros((len(batch) + 1, 4)), "one row a frame"),
        (lambda batch: np.zeros((len(batch), 0)), "one row a frame"),
        (lambda batch: np.zeros((len(batch), len(batch))), "6 values for frame 64"),
        (lambda batch: np.where(np.arange(len(batch)) == 5, np.nan, 0), "NaN .* frame 5"),
        (lambda batch: np.full(len(batch), 1e300), "fit float32"),
    ],
)
def test_bad_features_are_named(features, message):
    with pytest.raises(ReelcutError, match=message):
        segment_events(shots(), features=features)


def test_a_model_without_the_extra_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "timm", None)
    with pytest.raises(ReelcutError, match="'timm' extra"):
        segment_events(shots(), features=MODEL)


def test_a_model_from_the_hub_or_a_folder_gives_timms_own_features(tmp_path):
    timm = pytest.importorskip("timm")
    import torch
    from PIL import Image
    from safetensors.torch import save_file

    model = timm.create_model(f"hf-hub:{MODEL}", pretrained=True).eval()
    save_file(model.state_dict(), tmp_path / "model.safetensors")
    config = {"architecture": "resnet18", "pretrained_cfg": model.pretrained_cfg}
    (tmp_path / "config.json").write_text(json.dumps(config))
    frames = shots((9, 10), size=(224, 224))
    whole = {**timm.data.resolve_model_data_config(model), "crop_pct": 1}
    prepare = timm.data.create_transform(**whole)
    with torch.no_grad():
        maps = model.forward_features(torch.stack([prepare(Image.fromarray(f)) for f in frames]))
    threads = torch.get_num_threads()

    for name in MODEL, tmp_path:
        vectors = describe(open_frames(frames), name).vectors
        np.testing.assert_allclose(vectors, maps.mean(dim=(2, 3)), atol=1e-3)
    assert segment_events(frames, features=str(tmp_path)).boundaries.tolist() == [9]
    assert torch.get_num_threads() == threads


def test_a_model_that_cannot_load_is_a_clear_error(tmp_path):
    pytest.importorskip("timm")
    for name in "no_such_architecture", tmp_path:
        with pytest.raises(ReelcutError, match="cannot load the timm model"):
            segment_events(shots(), features=name)
    with pytest.raises(ReelcutError, match="is not a folder"):
        segment_events(shots(), features=tmp_path / "missing")
