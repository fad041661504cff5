"""Times, counts and users' names as text."""

import re

# Control characters, line breaks, and the stand-ins for file-name bytes that are not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def clock(seconds: float) -> str:
    """Seconds as hh:mm:ss.mmm."""
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02d}:{minutes % 60:02d}:{milliseconds / 1000:06.3f}"


def parse_time(text: str) -> float:
    """Seconds, from 90, 4s, 1:30 or 0:01:30.5. Anything else is a `ValueError`."""
    if not re.fullmatch(r"(\d+:){0,2}(\d+\.?\d*|\.\d+)s?", text):
        raise ValueError(f"{text!r} is not a time; write 90, 1:30 or 0:01:30.5")
    parts = reversed(text.removesuffix("s").split(":"))
    return sum(float(part) * 60.0**place for place, part in enumerate(parts))


def counted(count: int, noun: str) -> str:
    """Such as "1 event" or "2,000 frames"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def one_line(text: str) -> str:
    """Text that can neither start a new line nor steer a terminal."""
    return _UNPRINTABLE.sub("\ufffd", text)
