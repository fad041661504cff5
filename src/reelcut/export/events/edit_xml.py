"""Edits as XML for Premiere and for Final Cut Pro, by OpenTimelineIO's adapters.

What the adapters leave out or get wrong is set in their output.
"""

import re
from fractions import Fraction
from itertools import pairwise
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from reelcut.events.result import Events
from reelcut.export.events.edits import Edit, edit_of, import_otio, otio_timeline
from reelcut.export.text import partial_note

PREMIERE_ADAPTER, FINAL_CUT_ADAPTER = "fcp_xml", "fcpx_xml"

_CLIPS_AT_ONCE = 100  # The adapter for Premiere takes quadratic time, so it gets parts.
_USUAL_SIZE = 1080, 1920  # For a source without pictures.


def premiere_xml(events: Events) -> str:
    """Final Cut Pro 7 XML, which has an audio track for each channel, linked to the video."""
    edit = edit_of(events, whole_frames=True)
    indices = range(events.n_events)
    parts = (indices[first : first + _CLIPS_AT_ONCE] for first in indices[::_CLIPS_AT_ONCE])
    root, *others = (_premiere_part(edit, part) for part in parts)
    tracks = root.findall(".//sequence/media/*/track")
    for other in others:
        for file in other.iterfind(".//clipitem/file"):
            del file[:]  # The first part describes it.
        for track, more in zip(tracks, other.iterfind(".//sequence/media/*/track"), strict=True):
            track.extend(more)
    for index, clips in enumerate(zip(*tracks, strict=True)):
        ids = [f"clipitem-{index * len(tracks) + n + 1}" for n in range(len(tracks))]
        for channel, clip in enumerate(clips):
            clip.set("id", ids[channel])
            for name, edge in zip(("start", "end"), edit.edges[index : index + 2], strict=True):
                _find(clip, name).text = f"{edge - edit.edges[0]:.0f}"
            if channel:
                _add(clip, "sourcetrack", mediatype="audio", trackindex=channel)
            for n, other_id in enumerate(ids if len(ids) > 1 else ()):
                place = {"mediatype": "audio" if n else "video", "trackindex": max(n, 1)}
                _add(clip, "link", linkclipref=other_id, **place, clipindex=index + 1)
    _find(root, ".//sequence/duration").text = f"{edit.edges[-1] - edit.edges[0]:.0f}"
    return _document(root, edit)


def final_cut_xml(events: Events) -> str:
    """FCPXML, with clips that hold the source's video and all its audio."""
    edit = edit_of(events, whole_frames=True)
    # The adapter knows no NTSC rate, fails on a quote in a name, and runs ffprobe on a real file.
    # Its clips are silent and ignore the timecode. So it writes the project for a stand-in.
    stand_in = otio_timeline(edit._replace(rate=Fraction(25)), range(1), 0)
    stand_in.tracks[0][0].name, stand_in.tracks[0][0].media_reference = "clip", None
    root = _adapted(stand_in, FINAL_CUT_ADAPTER)

    def seconds(frames: float) -> str:
        return f"{round(frames) / edit.rate}s"

    height, width = edit.size or _USUAL_SIZE
    form, asset = _find(root, ".//format"), _find(root, ".//asset")
    form.attrib.pop("name")
    form.attrib.update(frameDuration=seconds(1), width=str(width), height=str(height))
    whole = {"start": seconds(edit.origin), "duration": seconds(edit.edges[-1] - edit.origin)}
    asset.attrib.update(whole, name=edit.name, src=edit.url or "")
    if channels := edit.audio_channels:
        asset.attrib.update(
            hasAudio="1", audioSources=str(len(channels)), audioChannels=str(sum(channels))
        )
    counting = {"tcFormat": "DF" if edit.drop_frame else "NDF"}
    _find(root, "asset-clip").attrib.update(whole, **counting, name=edit.name)
    _find(root, "project").attrib = {"name": edit.name}
    length = seconds(edit.edges[-1] - edit.edges[0])
    _find(root, ".//sequence").attrib.update(counting, duration=length)
    spine = _find(root, ".//spine")
    spine.clear()
    for index, (start, end) in enumerate(pairwise(edit.edges)):
        clip = SubElement(spine, "asset-clip", counting, name=edit.title(index) or edit.name)
        clip.attrib.update(ref=asset.attrib["id"], offset=seconds(start - edit.edges[0]))
        clip.attrib.update(start=seconds(start), duration=seconds(end - start))
    return _document(root, edit)


def _premiere_part(edit: Edit, part: range) -> Element:
    n_channels = sum(edit.audio_channels)
    timeline = otio_timeline(edit, part, n_channels)
    timeline.global_start_time = import_otio().opentime.RationalTime(0, float(edit.rate))
    height, width = edit.size or _USUAL_SIZE
    rate = {"timebase": round(edit.rate), "ntsc": str(edit.rate.denominator > 1).upper()}
    picture = {"samplecharacteristics": {"rate": rate, "width": width, "height": height}}
    timecode = {"displayformat": "DF" if edit.drop_frame else "NDF"}
    media = {"video": picture} | ({"audio": {"channelcount": n_channels}} if n_channels else {})
    timeline.metadata["fcp_xml"] = {"timecode": timecode, "media": {"video": {"format": picture}}}
    for track in timeline.tracks:
        for clip in track:
            clip.metadata["reelcut"]["track"] = track.name  # Equal clips would be written as one.
            clip.media_reference.metadata["fcp_xml"] = {"timecode": timecode, "media": media}
    return _adapted(timeline, PREMIERE_ADAPTER)


def _adapted(timeline: object, adapter: str) -> Element:
    return ElementTree.fromstring(import_otio().adapters.write_to_string(timeline, adapter))


def _find(parent: Element, path: str) -> Element:
    found = parent.find(path)
    assert found is not None
    return found


def _add(parent: Element, tag: str, **children: object) -> None:
    element = SubElement(parent, tag)
    for name, value in children.items():
        SubElement(element, name).text = str(value)


def _document(root: Element, edit: Edit) -> str:
    if note := partial_note(edit.events.timeline):
        root.insert(0, ElementTree.Comment(f" {re.sub('-(?=-)', '- ', note)} "))
    ElementTree.indent(root)
    body = ElementTree.tostring(root, "unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE {root.tag}>\n{body}\n'
