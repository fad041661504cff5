"""The peers that do not install on Python 3.15. This file runs in the one that PEER_PYTHON names.

That needs `higra`, `scikit-image` and `claspy`, and not reelcut.
"""

import os
import pickle
import subprocess
import sys
import time

import numpy as np

_ONE_CORE = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")


def in_peer_python(function, *arguments):
    """Call one of the functions below."""
    command = [os.environ.get("PEER_PYTHON", sys.executable), "-I", __file__, function.__name__]
    output = subprocess.check_output(
        command, input=pickle.dumps(arguments), env=os.environ | _ONE_CORE
    )
    return pickle.loads(output)


def watershed(frames: np.ndarray, counts: tuple[int, ...]) -> list[np.ndarray]:
    """higra's watershed hierarchy by volume, on blurred Lab with 6-adjacency."""
    import higra
    from scipy.ndimage import gaussian_filter
    from skimage.color import rgb2lab

    shape, colours = frames.shape[:3], gaussian_filter(rgb2lab(frames), (0, 1, 1, 0))
    steps = np.vstack([np.eye(3, dtype=int), -np.eye(3, dtype=int)])
    graph = higra.get_nd_regular_graph(shape, steps)
    weights = higra.weight_graph(graph, colours, higra.WeightFunction.L2)
    tree, altitudes = higra.watershed_hierarchy_by_volume(graph, weights)
    cuts = higra.HorizontalCutExplorer(tree, altitudes)
    return [
        cuts.horizontal_cut_from_num_regions(count).labelisation_leaves(tree).reshape(shape)
        for count in counts
    ]


def clasp_seconds(columns: list[np.ndarray]) -> float:
    """claspy's CPU time, once it has compiled."""
    from claspy.segmentation import BinaryClaSPSegmentation

    BinaryClaSPSegmentation(n_jobs=1).fit_predict(columns[0])
    start = time.process_time()
    for column in columns:
        BinaryClaSPSegmentation(n_jobs=1).fit_predict(column)
    return time.process_time() - start


if __name__ == "__main__":
    pickle.dump(globals()[sys.argv[1]](*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
