"""Make the videos and photos that the tests read."""

from fractions import Fraction

import av
import cv2
import numpy as np
from PIL import ExifTags, Image


def shots(lengths=(20, 13, 20, 17), size=(72, 128), seed=0):
    """Frames (T, H, W, 3) of slow pans over a different texture for each shot."""
    rng = np.random.default_rng(seed)
    height, width = size
    frames = []
    for length in lengths:
        coarse = rng.uniform(40, 215, 3) + rng.normal(0, 40, (6, 10, 3))
        scene = cv2.resize(coarse, (width + length, height), interpolation=cv2.INTER_CUBIC)
        scene += cv2.GaussianBlur(rng.normal(0, 25, scene.shape), (0, 0), 1)
        frames += [scene[:, step : step + width] for step in range(length)]
    return np.clip(frames, 0, 255).astype(np.uint8)


def write_video(
    path,
    frames,
    *,
    codec="libx264",
    pix_fmt="yuv420p",
    rate=25,
    times=None,
    audio_seconds=0,
    options=None,
    container_options=None,
    prepare=None,
):
    """Encode frames. `times` are in seconds; `prepare(stream)` may set more on the stream."""
    with av.open(str(path), "w", options=container_options or {}) as container:
        stream = container.add_stream(codec, rate=rate, options=options or {})
        encoder = stream.codec_context
        encoder.height, encoder.width = frames[0].shape[:2]
        encoder.pix_fmt, encoder.thread_count = pix_fmt, 1
        if times is not None:
            encoder.time_base = Fraction(1, 1000)
        if prepare:
            prepare(stream)
        sound = container.add_stream("aac", rate=48000, layout="mono") if audio_seconds else None
        for index, picture in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")
            frame.pts = index if times is None else round(times[index] * 1000)
            frame.time_base = 1 / Fraction(rate) if times is None else Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        if sound:
            wave = np.sin(np.arange(round(48000 * audio_seconds)) * 0.06, dtype=np.float32) / 4
            tone = av.AudioFrame.from_ndarray(wave[None], format="fltp", layout="mono")
            tone.sample_rate, tone.pts = 48000, 0
            container.mux(sound.encode(tone))
            container.mux(sound.encode())
    return path


def write_photo(path, picture, *, captured=None, offset=None, orientation=None):
    """Save a photo. `captured` is EXIF's `YYYY:MM:DD hh:mm:ss`."""
    exif = Image.Exif()
    if orientation:
        exif[ExifTags.Base.Orientation] = orientation
    if captured:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = captured
    if offset:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.OffsetTimeOriginal] = offset
    Image.fromarray(np.ascontiguousarray(picture)).save(path, exif=exif, quality=95)
    return path


def write_photos(folder, frames, name="IMG_{}.jpg"):
    """Save each frame as a photo, numbered from 1."""
    folder.mkdir(exist_ok=True)
    for number, picture in enumerate(frames, 1):
        write_photo(folder / name.format(number), picture)
    return folder
