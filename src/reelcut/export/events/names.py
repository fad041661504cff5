"""What an event's files are called."""

import re

from reelcut.events.result import Events
from reelcut.text import one_line

# What some system forbids in a name, and the mark for what cannot be printed.
_FORBIDDEN = re.compile(r'[\s<>:"/\\|?*\ufffd]+')
_LONGEST_TITLE = 50  # At four bytes a character, a name stays under the usual limit of 255.


def event_stems(events: Events) -> list[str]:
    """Such as "event-001" or "event-002-Its title". They sort in order, and may hold dots."""
    digits, stems = max(3, len(str(events.n_events))), []
    for number, title in enumerate(events.titles or [""] * events.n_events, 1):
        words = _FORBIDDEN.sub(" ", one_line(title))[:_LONGEST_TITLE].strip(" .")
        stems.append(f"event-{number:0{digits}d}" + (words and f"-{words}"))
    return stems
