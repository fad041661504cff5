"""Which packets of an H.264 stream no later frame needs, from their slice headers.

FFmpeg can skip the frames that are marked as no reference. It cannot tell that a B-frame which is
marked as one serves only its neighbours. Section numbers are those of ITU-T H.264.
"""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from av.video.codeccontext import VideoCodecContext

from reelcut.media.chunks import Placed

END_OF_SEQUENCE = b"\0\0\0\1\x0a"
"""Makes FFmpeg's decoder hand over the frame that it holds back, and leaves its references alone.

It reads the same with a start code and with a length of four bytes.
"""

_START_CODE = re.compile(b"\0\0\1")
_SLICE, _IDR_SLICE, _SEQUENCE_SET, _PICTURE_SET = 1, 5, 7, 8
_P, _B, _I = range(3)
_PLAIN_PROFILES = {66, 77, 88}  # These have no fields for the chroma format.
_HEAD = 48  # Bytes of a unit that hold all that is read here.


class _Bits:
    """The start of a NAL unit, after its first byte."""

    def __init__(self, unit: bytes) -> None:
        payload = unit[1:].replace(b"\0\0\3", b"\0\0")
        self._value, self._left = int.from_bytes(payload), 8 * len(payload)

    def take(self, count: int = 1) -> int:
        self._left -= count
        taken, self._value = divmod(self._value, 1 << self._left)  # A `ValueError` past the end.
        return taken

    def golomb(self) -> int:
        return self.take(2 * (self._left - self._value.bit_length()) + 1) - 1


class _Layout(NamedTuple):
    """What a sequence parameter set says of the slice headers."""

    number_bits: int
    order_bits: int | None
    """None if there may be fields, or frames are ordered in another way."""


class _Slice(NamedTuple):
    kind: int
    is_reference: bool
    number: int = 0
    """Its `frame_num`, which counts the references since the last IDR picture."""
    wrap: int = 1
    """The modulus of that count. It is 1 at an IDR picture, and where the count is not read."""
    distance: int | None = None
    """By that count, how far back the one frame lies that a P-slice is predicted from.

    It is 0 for the other kinds, and None if there may be several earlier frames to choose from.
    """


class References:
    """Reads the packets of one stream in order."""

    def __init__(self, extradata: bytes) -> None:
        self._layouts: dict[int, _Layout | None] = {}
        self._picture_sets: dict[int, tuple[int, int, int] | None] = {}
        self._has_lengths = extradata[:1] == b"\1"
        units = _configured(extradata) if self._has_lengths else self._units(memoryview(extradata))
        self._first_slice(units)

    def spare(self, packets: Sequence[Placed]) -> set[int] | None:
        """The numbers of the packets that no frame shown after the next I- or P-frame needs.

        None if a reference is missing, or unless the times put the B-frames, and only those, before
        a frame that came earlier.
        """
        slices = [self._first_slice(self._units(memoryview(each.packet))) for each in packets]
        latest, is_simple, between = -math.inf, True, {}
        anchor = reference = 0
        for index, ((time, number, _), header) in enumerate(zip(packets, slices, strict=True)):
            if not header or (header.kind == _B) != (time < latest):
                return None
            # The frames that lead up to the first one belong to the chunk before.
            if index > 1 and (header.number - reference) % header.wrap > 1:
                return None
            reference = header.number if header.is_reference else reference
            is_simple &= header.distance in (0, (header.number - anchor) % header.wrap)
            if header.kind == _B:
                between[number] = header.is_reference
            else:
                latest, anchor = time, header.number
        return {number for number, is_reference in between.items() if is_simple or not is_reference}

    def _units(self, data: memoryview) -> Iterator[bytes]:
        if self._has_lengths:
            while len(data) > 4:
                stop = 4 + int.from_bytes(data[:4])
                yield bytes(data[4 : min(stop, _HEAD)])
                data = data[stop:]
        else:
            yield from (bytes(data[code.end() :][:_HEAD]) for code in _START_CODE.finditer(data))

    def _first_slice(self, units: Iterator[bytes]) -> _Slice | None:
        """Note the parameter sets on the way to it. None if there is none, or it is garbled."""
        try:
            for unit in units:
                kind = unit[0] % 32
                if kind == _SEQUENCE_SET:
                    self._read_sequence_set(_Bits(unit))
                elif kind == _PICTURE_SET:
                    self._read_picture_set(_Bits(unit))
                elif kind == _IDR_SLICE:
                    return _Slice(_I, is_reference=True, distance=0)
                elif kind == _SLICE:
                    return self._read_slice(_Bits(unit), is_reference=unit[0] >= 32)
        except LookupError, ValueError:
            pass
        return None

    def _read_sequence_set(self, bits: _Bits) -> None:
        """7.3.2.1.1. One with 4:4:4 or scaling lists is not read on."""
        profile, _, name = bits.take(8), bits.take(16), bits.golomb()
        self._layouts[name] = None
        if profile not in _PLAIN_PROFILES:
            chroma, _, _ = bits.golomb(), bits.golomb(), bits.golomb()
            if chroma == 3 or bits.take(2) % 2:
                return
        number_bits, order_type, order_bits = bits.golomb() + 4, bits.golomb(), bits.golomb() + 4
        for read in bits.golomb, bits.take, bits.golomb, bits.golomb:
            read()  # The number of references, a flag and the size.
        is_plain = order_type == 0 and bits.take()
        self._layouts[name] = _Layout(number_bits, order_bits if is_plain else None)

    def _read_picture_set(self, bits: _Bits) -> None:
        """7.3.2.2, up to the default length of the first list of references."""
        name, sequence, _, has_bottom = bits.golomb(), bits.golomb(), bits.take(), bits.take()
        n_groups, n_references = bits.golomb() + 1, bits.golomb() + 1
        self._picture_sets[name] = (sequence, has_bottom, n_references) if n_groups == 1 else None

    def _read_slice(self, bits: _Bits, *, is_reference: bool) -> _Slice:
        """7.3.3 and 8.2.4.3.1. Redundant pictures occur only in profiles that FFmpeg lacks."""
        _, kind, picture_set = bits.golomb(), bits.golomb() % 5, self._picture_sets[bits.golomb()]
        if not picture_set or not (layout := self._layouts[picture_set[0]]):
            return _Slice(kind, is_reference)
        _, has_bottom, n_references = picture_set
        header = _Slice(kind, is_reference, bits.take(layout.number_bits), 1 << layout.number_bits)
        if kind == _I:
            return header._replace(distance=0)
        if layout.order_bits is None or kind > _I:
            return header
        bits.take(layout.order_bits)
        if has_bottom:
            bits.golomb()
        bits.take(kind == _B)
        if (bits.golomb() + 1 if bits.take() else n_references) > 1:
            return header
        if kind == _B:
            return header._replace(distance=0)
        change, distance = (bits.golomb(), bits.golomb() + 1) if bits.take() else (0, 1)
        return header if change else header._replace(distance=distance)


def references_of(codec: VideoCodecContext) -> References | None:
    """None but for H.264 with B-frames, in units with start codes or with lengths of four bytes."""
    extradata = bytes(codec.extradata or b"")
    is_readable = extradata[:1] != b"\1" or (len(extradata) > 6 and extradata[4] % 4 == 3)
    is_apt = codec.name == "h264" and codec.has_b_frames and is_readable
    return References(extradata) if is_apt else None


def _configured(record: bytes) -> Iterator[bytes]:
    """The parameter sets in an MP4's configuration record (ISO/IEC 14496-15)."""
    rest = record[5:]
    for modulus in 32, 256:
        count, rest = rest[0] % modulus, rest[1:]
        for _ in range(count):
            stop = 2 + int.from_bytes(rest[:2])
            yield rest[2:stop]
            rest = rest[stop:]
