"""Users' text and numbers as the timeline formats can hold them."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

# A line break would start a new EDL event, and XML 1.0 has no way to write the others.
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")


def one_line(text: str) -> str:
    return _UNWRITABLE.sub(" ", text).strip()


def number(value: float) -> str:
    return f"{value + 0.0:.6f}".rstrip("0").rstrip(".")


def element(parent: Element, tag: str, /, **attributes: object) -> Element:
    return SubElement(parent, tag, {key: one_line(str(value)) for key, value in attributes.items()})


def fill(parent: Element, /, **children: object) -> Element:
    """Adds a child with its text for each keyword, and a whole tree for a dictionary."""
    for tag, value in children.items():
        child = SubElement(parent, tag)
        if isinstance(value, dict):
            fill(child, **value)
        else:
            child.text = str(value).upper() if isinstance(value, bool) else one_line(str(value))
    return parent


def document(root: Element) -> str:
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE {root.tag}>\n{tostring(root, "unicode")}\n'
