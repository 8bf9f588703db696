"""Compile patterns that repeat a group possessively, as in `(?:a|bc)*+`.

Python 3.11.0 to 3.11.4, which includes Debian 12's, goes on from wherever the last, failed round of
such a group stopped. That gives wrong tokens, and can loop for ever (CPython issue 106052).
"""

from __future__ import annotations

import re
import sys

_IS_FAULTY = sys.version_info < (3, 11, 5)
_REPEATED_GROUP_END = r"(\\.)|\)(?=(?:[*+?]|\{[\d,]+\})\+)"


def mended(pattern: str) -> str:
    """Adds a last alternative that always fails, which takes the position back as it is tried."""
    return re.sub(_REPEATED_GROUP_END, lambda found: found[1] or "|(?!))", pattern)


def compile_possessive(pattern: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(mended(pattern) if _IS_FAULTY else pattern, flags)
