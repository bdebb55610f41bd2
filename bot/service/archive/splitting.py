"""Taking a large JSON object apart as it is unzipped, a value at a time. It parses nothing."""

import codecs
import gzip
import io
import json
import re
from collections.abc import Iterator

from bot.engine import budget
from bot.service.archive.layout import MAX_PART, MAX_UNZIPPED
from bot.service.uploads import MIB

_CHUNK = 2**18
_MOST_DEPTH = 32
_MOST_BRACKETS = 400_000  # in one part; an empty list is 3 bytes here, and over 60 in memory
_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_SPACE = re.compile(rb"\s*+")
_SCALAR = re.compile(_STRING + rb'|[^\s,:"\[\]{}]++')
_TO_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|' + _STRING + rb")*+([\[\]{}])")


class TooLarge(Exception):
    """Raised when a file passes a limit, which the message names."""


def utf8_chunks(data: bytes) -> Iterator[bytes]:
    """Yield the file's text as UTF-8, unzipped if need be.

    JSON's own rule tells UTF-8, UTF-16 and UTF-32 apart, with or without a mark.
    """
    zipped = data.startswith(b"\x1f\x8b")
    file = gzip.GzipFile(fileobj=io.BytesIO(data)) if zipped else io.BytesIO(data)
    chunk, size = file.read(_CHUNK), 0
    decoder = codecs.getincrementaldecoder(json.detect_encoding(chunk))()
    while chunk:
        size += len(chunk)
        budget.spend(len(chunk) // 100)
        if size > MAX_UNZIPPED:
            raise TooLarge(f"Unzipped, that file is over {MAX_UNZIPPED // MIB} MiB.")
        yield decoder.decode(chunk).encode()
        chunk = file.read(_CHUNK)


class Splitter:
    """Reads JSON text a value at a time. It raises `ValueError` at bad punctuation."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._text, self._at = chunks, b"", 0

    def _read_on(self) -> bool:
        chunk = next(self._chunks, None)
        if chunk is None:
            return False
        self._text, self._at = self._text[self._at :] + chunk, 0
        return True

    def peek(self) -> bytes:
        """Return the next byte that is not a space, or nothing at the end."""
        while True:
            if space := _SPACE.match(self._text, self._at):
                self._at = space.end()
            if self._at < len(self._text) or not self._read_on():
                return self._text[self._at : self._at + 1]

    def expect(self, mark: bytes) -> None:
        if self.peek() != mark:
            raise ValueError(f"expected {mark!r}")
        self._at += len(mark)

    def members(self, opening: bytes, closing: bytes) -> Iterator[None]:
        """Yield at each member of an array or object, for the caller to read it."""
        self.expect(opening)
        if self.peek() != closing:
            yield
            while self.peek() == b",":
                self.expect(b",")
                yield
        self.expect(closing)

    def value(self) -> bytes:
        """Return the text of the next value, and move past it."""
        nested = self.peek() in (b"[", b"{")
        length = depth = brackets = 0
        while length <= MAX_PART:
            budget.spend(8)
            found = (_TO_BRACKET if nested else _SCALAR).match(self._text, self._at + length)
            if found and (nested or found.end() < len(self._text)):
                length = found.end() - self._at
                if nested:
                    depth += 1 if found[1] in b"[{" else -1
                    brackets += 1
                    if depth > _MOST_DEPTH or brackets > _MOST_BRACKETS:
                        raise TooLarge("That file is nested far more than any export is.")
                if depth == 0 and length <= MAX_PART:
                    self._at += length
                    return self._text[self._at - length : self._at]
            elif len(self._text) - self._at > MAX_PART:
                break
            elif not self._read_on():
                raise ValueError("cut off")
        raise TooLarge(f"One part of that file is over {MAX_PART // MIB} MiB.")
