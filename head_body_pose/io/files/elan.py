"""ELAN's annotation format, EAF 3.0: tiers of values over time."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from head_body_pose.errors import InputError

SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
TYPE, MOST_BYTES = "default-lt", 100_000_000
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Tier:
    """One line of ELAN's timeline."""

    name: str
    participant: str
    annotations: list[tuple[float, float, str]]  # start and end in the media's seconds, and value


def as_eaf(tiers: Sequence[Tier], video: Path | None) -> str:
    """The text of a file, which opens with the `video` beside the tiers if there is one."""
    now = datetime.now(timezone.utc).isoformat(timespec="seconds")
    about = {"AUTHOR": "head_body_pose", "DATE": now, "FORMAT": "3.0", "VERSION": "3.0"}
    root = Element("ANNOTATION_DOCUMENT", about | SCHEMA)
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if video:
        kind = "video/mp4" if video.suffix.lower() == ".mp4" else "video/*"
        SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=video.resolve().as_uri(), MIME_TYPE=kind)
    order, times = SubElement(root, "TIME_ORDER"), list[int]()
    for tier in tiers:
        names = {"TIER_ID": tier.name, "PARTICIPANT": tier.participant}
        element, last = SubElement(root, "TIER", names, LINGUISTIC_TYPE_REF=TYPE), 0
        for start, end, value in sorted(tier.annotations):
            # ELAN allows neither an overlap within a tier, nor an annotation without length.
            first = max(round(1000 * start), last)
            times += first, (last := max(round(1000 * end), first + 1))
            slots = {"TIME_SLOT_REF1": f"ts{len(times) - 1}", "TIME_SLOT_REF2": f"ts{len(times)}"}
            holder, name = SubElement(element, "ANNOTATION"), f"a{len(times) // 2}"
            aligned = SubElement(holder, "ALIGNABLE_ANNOTATION", slots, ANNOTATION_ID=name)
            SubElement(aligned, "ANNOTATION_VALUE").text = value
    for number, time in sorted(enumerate(times, 1), key=lambda slot: slot[1]):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time))
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(times) // 2)
    kinds = {"GRAPHIC_REFERENCES": "false", "TIME_ALIGNABLE": "true"}
    SubElement(root, "LINGUISTIC_TYPE", kinds, LINGUISTIC_TYPE_ID=TYPE)
    ElementTree.indent(root)
    text = _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", ElementTree.tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def read_eaf(path: Path) -> list[Tier]:
    """An annotation of a dependent tier has its parent's times. One without times is left out."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is larger than {MOST_BYTES // 10**6} MB")
    try:
        return _tiers(ElementTree.parse(path).getroot())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path}: not an ELAN file, or a damaged one ({error})") from error


def _tiers(root: Element) -> list[Tier]:
    if root.tag != "ANNOTATION_DOCUMENT":
        raise ValueError(f"it begins with {root.tag}")
    media = root.find("HEADER/MEDIA_DESCRIPTOR")
    origin = 0 if media is None else int(media.get("TIME_ORIGIN", 0))
    times = {
        slot.get("TIME_SLOT_ID"): (int(value) + origin) / 1000
        if (value := slot.get("TIME_VALUE"))
        else None
        for slot in root.iter("TIME_SLOT")
    }
    by_id = {one.get("ANNOTATION_ID"): one for one in root.iterfind("TIER/ANNOTATION/*")}
    tiers = []
    for element in root.iter("TIER"):
        tiers.append(tier := Tier(element.attrib["TIER_ID"], element.get("PARTICIPANT", ""), []))
        for annotation in element.iterfind("ANNOTATION/*"):
            aligned = annotation
            for _ in range(len(root)):  # no chain is longer than there are tiers
                if aligned.tag != "REF_ANNOTATION":
                    break
                aligned = by_id[aligned.get("ANNOTATION_REF")]
            start, end = (times[aligned.get(f"TIME_SLOT_REF{at}")] for at in (1, 2))
            if start is not None and end is not None:
                value = annotation.findtext("ANNOTATION_VALUE", "").strip()
                tier.annotations.append((start, end, value))
    return tiers
