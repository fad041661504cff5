"""Videos as editors and recorders leave them."""

import struct

import av
import numpy as np

from reelcut.media.glimpses import Skim
from reelcut.sources.opening import open_frames


def read(path, **reading):
    source = open_frames(path, **reading)
    return np.array([frame.image(source.size) for frame in source.frames()]), source.timeline


def encode(path, frames, codec, **settings):
    """Encode PyAV frames in their own pixel format."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 25)
        first = frames[0]
        shape = {"width": first.width, "height": first.height, "pix_fmt": first.format.name}
        for name, value in (shape | settings).items():
            setattr(stream.codec_context, name, value)
        for frame in [*frames, None]:
            container.mux(stream.encode(frame))
    return path


def remux(source, target, *, keep=None, delay=0):
    """Copy a file `delay` seconds later, with only the video packets whose numbers `keep` has."""
    with av.open(str(source)) as old, av.open(str(target), "w") as new:
        streams = [new.add_stream_from_template(stream, opaque=True) for stream in old.streams]
        number = -1
        for packet in old.demux():
            number += packet.stream_index == 0
            if packet.size and (keep is None or packet.stream_index or number in keep):
                shift = round(delay / packet.time_base)
                stamps = packet.pts, packet.dts
                packet.pts, packet.dts = (s if s is None else s + shift for s in stamps)
                packet.stream = streams[packet.stream_index]
                new.mux(packet)
    return target


def joined_bytes(target, *parts):
    target.write_bytes(b"".join(part.read_bytes() for part in parts))
    return target


def with_edit_list(source, target, segments):
    """An MP4 of 25 frames a second that shows only some runs, each a first frame and a count."""
    data = bytearray(source.read_bytes())
    at = data.rindex(b"elst") - 4
    movie_scale, scale = (
        struct.unpack_from(">I", data, data.rindex(box) + 16)[0] for box in (b"mvhd", b"mdhd")
    )
    old_size, zero = struct.unpack_from(">I16xI", data, at)
    box = struct.pack(">I4sII", 16 + 12 * len(segments), b"elst", 0, len(segments))
    for first, count in segments:
        box += struct.pack(">III", count * movie_scale // 25, zero + first * scale // 25, 1 << 16)
    for parent in (b"moov", b"trak", b"edts"):
        place = data.rindex(parent) - 4
        size = struct.unpack_from(">I", data, place)[0]
        struct.pack_into(">I", data, place, size + len(box) - old_size)
    data[at : at + old_size] = box
    target.write_bytes(data)
    return target


def glimpsed(path, size, *, calm=False, **reading):
    """Each frame's small picture, or None if it went unseen, and the timeline."""
    source = open_frames(path, **reading)
    skim = Skim(lambda image: image(size), lambda *_: calm, longest=0.25)
    return [glimpse.view for glimpse in source.glimpses(skim)], source.timeline
