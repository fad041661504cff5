"""Show a decoded frame as a player would: upright, with square pixels and ordinary brightness."""

import functools
from fractions import Fraction

import av
import av.filter
import cv2
import numpy as np
from av.sidedata.sidedata import Type
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, Colorspace, ColorTrc, Interpolation, VideoReformatter

from reelcut.arrays import Image, Size
from reelcut.errors import ReelcutError

# Each row of a rough thumbnail averages from this many of the frame's to twice as many. Averaging
# all of a 1080p frame would cost 40% as much as decoding it.
_ROUGH_ROWS = 1.75
# By default FFmpeg gives each pair of pixels one colour, which a small picture shows.
_AREA_AND_CHROMA = Interpolation.AREA | Interpolation.FULL_CHR_H_INT
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)
# Colour matrices by their numbers in ITU-T H.273. The scaler knows these.
_SCALER_MATRICES = {
    1: Colorspace.ITU709,
    4: Colorspace.FCC,
    5: Colorspace.ITU601,
    6: Colorspace.ITU601,
    7: Colorspace.SMPTE240M,
    9: Colorspace.BT2020,
    10: Colorspace.BT2020,
}
# From the planes of YCgCo and ICtCp to RGB. ICtCp's step from LMS is for linear light, so its
# greys are exact and its colours near.
_OTHER_MATRICES = {
    8: np.array([[1, -1, 1], [1, 1, 0], [1, -1, -1]]),
    14: np.linalg.inv(
        np.array([[2048, 2048, 0], [6610, -13613, 7003], [17933, -17390, -543]])
        @ np.array([[1688, 2146, 262], [683, 2951, 462], [99, 309, 3688]])
        / 4096**2
    ),
}


def matrix_of(frame: VideoFrame) -> Colorspace:
    """The scaler's matrix for a frame. Where it has none, HD is BT.709, as in players."""
    sides = frame.width, frame.height
    guess = Colorspace.ITU709 if min(sides) > 576 or max(sides) >= 1280 else Colorspace.ITU601
    return _SCALER_MATRICES.get(frame.colorspace, guess)


class Display:
    """Converts the frames of one stream. Its first frame sets the size and the orientation."""

    def __init__(self, first: VideoFrame, pixel_aspect: Fraction, name: str) -> None:
        self._name = name
        self._scalers: dict[Size, VideoReformatter] = {}
        self._graphs: dict[tuple[int, int, str, int], av.filter.Graph] = {}
        matrix = first.side_data.get(Type.DISPLAYMATRIX)
        # A point (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d = (
            np.frombuffer(bytes(matrix), np.int32)[:5] * 1.0 if matrix else (1, 0, 0, 0, 1)
        )
        self._transposed = abs(b) > abs(a)
        self._mirrored, self._upside_down = (c < 0, b < 0) if self._transposed else (a < 0, d < 0)
        size = first.height, max(1, round(first.width * pixel_aspect))
        self.size: Size = size[::-1] if self._transposed else size

    def image(self, frame: VideoFrame, size: Size, *, rough: bool = False) -> Image:
        """The frame as RGB of the given displayed size."""
        height, width = size[::-1] if self._transposed else size
        # A cut may fall between two fields, so a small picture shows one. A rough one always does,
        # since many files do not say that they have fields.
        n_halvings = max(
            int(frame.height / (_ROUGH_ROWS * height)).bit_length() - 1 if rough else 0,
            frame.interlaced_frame and frame.height >= 2 * height,
        )
        image = self._rgb(self._thinned(frame, n_halvings), (height, width), matrix_of(frame))
        if frame.color_trc in {ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67}:
            toned = cv2.LUT(image, _tone_curve(frame.color_trc))
            image = np.asarray(cv2.transform(toned, _BT2020_TO_BT709))
        if self._transposed:
            image = np.asarray(cv2.transpose(image))
        if self._mirrored:
            image = np.asarray(cv2.flip(image, 1))
        if self._upside_down:
            image = np.asarray(cv2.flip(image, 0))
        return np.ascontiguousarray(image)

    def _thinned(self, frame: VideoFrame, n_halvings: int) -> VideoFrame:
        """Every other row, that many times over, without a copy."""
        if not n_halvings:
            return frame
        form = frame.width, frame.height, frame.format.name, n_halvings
        if form not in self._graphs:
            self._graphs[form] = graph = av.filter.Graph()
            graph.threads = 1
            source = graph.add_buffer(None, *form[:3], time_base=Fraction(1))
            # Start in the middle of the first band, on the top field. Not every height has a whole
            # bottom field.
            top = 2**n_halvings // 4 * 2
            filters = [graph.add("crop", f"iw:ih-{top}:0:{top}:exact=1")] if top else []
            filters += [graph.add("field", "top") for _ in range(n_halvings)]
            graph.link_nodes(source, *filters, graph.add("buffersink")).configure()
        self._graphs[form].vpush(frame)
        return self._graphs[form].vpull()

    def _rgb(self, frame: VideoFrame, size: Size, matrix: Colorspace) -> Image:
        if size not in self._scalers:
            self._scalers[size] = VideoReformatter()
        other = None if frame.format.is_rgb else _OTHER_MATRICES.get(frame.colorspace)
        try:
            scaled = self._scalers[size].reformat(
                frame,
                size[1],
                size[0],
                "rgb24" if other is None else "yuv444p",
                src_colorspace=matrix,
                dst_colorspace=matrix,
                dst_color_range=ColorRange.JPEG,
                interpolation=_AREA_AND_CHROMA
                if 2 * size[1] <= frame.width
                else Interpolation.AREA,
                threads=1,
            )
        except av.FFmpegError as error:
            raise ReelcutError(
                f"{self._name} has frames that cannot be converted to RGB ({error.strerror})"
            ) from None
        pixels = np.asarray(scaled.to_ndarray())
        if other is not None:
            centred = np.column_stack([other, other @ [0, -128, -128]])
            pixels = cv2.transform(np.dstack(list(pixels)), centred.astype(np.float32))
        return np.asarray(pixels, np.uint8)


@functools.cache
def _tone_curve(transfer: int) -> Image:
    """From 8-bit PQ or HLG signal (ITU-R BT.2100) to 8-bit ordinary video."""
    signal = np.linspace(0, 1, 256)
    if transfer == ColorTrc.SMPTE2084:
        root = signal ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        nits = 10_000 * ratio ** (1 / 0.1593017578125)
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    # Reinhard's curve, placed so that mid-grey (26 nits) stays mid-grey and highlights never clip.
    return np.asarray(np.rint(255 * (nits / (nits + 120)) ** (1 / 2.2)), np.uint8)
