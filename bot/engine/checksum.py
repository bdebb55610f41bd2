"""Telling whether what a button was drawn from is still so."""

import zlib


def checksum(facts: object) -> int:
    """Return a number that is small enough for a button, and the same after a restart."""
    return zlib.crc32(repr(facts).encode())
