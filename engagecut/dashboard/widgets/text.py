"""Keeps users' text as text where Streamlit reads Markdown."""

import re
import string

_PUNCTUATION = re.compile(f"([{re.escape(string.punctuation)}])")


def plain(text: str) -> str:
    # Streamlit finds :emoji: and addresses after unescaping, so a word joiner breaks those up.
    joined = re.sub(r"(:(?=[^\d\s])|@|(?<=www)\.)", "\\1\u2060", " ".join(text.split()))
    return _PUNCTUATION.sub(r"\\\1", joined)
