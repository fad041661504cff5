import numpy as np

from reelcut.regions.default.blocks import PieceFrame
from reelcut.regions.default.cells import find_cells
from reelcut.regions.default.colours import lab_of
from reelcut.regions.default.motion import flow_links, mesh_of
from reelcut.regions.default.settings import DEFAULTS
from reelcut.regions.default.specks import without_specks


def tidied(*maps):
    """Remove specks from still frames of square cells, each given as rows of digits."""
    owners = np.array([[list(map(int, row)) for row in rows.split()] for rows in maps], np.uint32)
    lab = lab_of(np.zeros((*owners.shape[1:], 3), np.uint8))
    cells = find_cells(lab, 1)
    flow = np.zeros((len(cells.sizes), 2), np.float32)
    links = flow_links(mesh_of(lab, cells), flow, cells)
    frame = PieceFrame(None, cells, None, flow, links, np.arange(len(flow)))
    found = without_specks([frame] * len(maps), owners.reshape(len(maps), -1), DEFAULTS)
    return tuple(
        " ".join("".join(map(str, row)) for row in one.reshape(owners.shape[1:])) for one in found
    )


def test_a_speck_goes_but_a_small_region_stays():
    assert tidied("110000 110102 110000") == ("110000 110002 110000",)


def test_a_speck_goes_when_it_leads_nowhere():
    whole, specked = "1111000 1111000 1111000", "1100000 1101000 1100000"
    assert tidied(whole, specked, specked) == (whole, *["1100000 1100000 1100000"] * 2)


def test_a_speck_stays_when_its_region_hangs_on_it():
    frames = "1111100 1111100 1111100", "1100000 1100100 1100000", "1100111 1100111 1100111"
    assert tidied(*frames) == frames
