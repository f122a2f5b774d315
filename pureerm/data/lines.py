"""From a file's text to rows of cells, a block at a time, each with its line number."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple, TextIO

from pureerm.data.cells import NUMBER, SPREADSHEET_ERROR, kind_of, quoted
from pureerm.errors import InputError

MAX_COLUMNS = 50_000
MAX_LINE = 2_000_000  # characters
BLOCK = 1 << 18  # characters read at a time

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}

_COMMENT = re.compile(  # also a code fence, and a rule under the header
    rf"(?!{SPREADSHEET_ERROR})#|// |% [^,;\t|]*$|```|(?=[|:+ ]*[-=]{{3}})[-=|:+ ]+$"
)
_NOT_TEXT = (
    "If it is a spreadsheet or another binary file, export it as CSV. If it is text in another "
    "encoding, name that with --encoding, such as cp1252 or utf-16."
)


class Row(NamedTuple):
    line: int
    cells: Sequence[str]

    @property
    def filled(self) -> int:
        """How many cells have something in them."""
        return sum(1 for cell in self.cells if cell.strip())

    @property
    def reach(self) -> int:
        """How many cells it has, without empty ones at its end."""
        return next((j for j in range(len(self.cells), 0, -1) if self.cells[j - 1].strip()), 0)

    def fits(self, width: int) -> bool:
        return len(self.cells) == width or self.reach <= width < len(self.cells)


class Lines:
    """A file's lines, without their ends. `count` is how many have been handed out."""

    def __init__(self, file: TextIO) -> None:
        self._file, self.count = file, 0
        self._ahead: list[str] = []  # read, but not yet handed out

    def block(self, least: int = 1) -> list[str]:
        """About BLOCK characters of whole lines, and `least` lines if the file has them."""
        lines = self._read(BLOCK)
        while 0 < len(lines) < least and (more := self._read(BLOCK)):
            lines += more
        return lines

    def count_ahead(self, most: int) -> int:
        """How many of the lines still to come look like rows, counting to `most`. It is quick."""
        found = 0
        while found < most and (text := self._text(0)):
            self._ahead.append(text)
            found += bool(text.strip(",;|\t \n")) and not is_comment(text)
        return found

    def one_by_one(self) -> Iterator[str]:
        while lines := self._read(0):
            yield lines[0]

    def _text(self, size: int) -> str:
        """`size` characters, and the rest of that line."""
        try:
            text, end = self._file.read(size), self._file.readline(MAX_LINE)
        except UnicodeError:
            encoding = str(self._file.encoding).upper()
            raise InputError(f"the file is not {encoding} text. {_NOT_TEXT}") from None
        if len(end) == MAX_LINE:
            raise _too_long(self.count + len(self._ahead) + text.count("\n") + 1)
        return text + end

    def _read(self, size: int) -> list[str]:
        text = self._ahead.pop(0) if self._ahead else self._text(size)
        text = text.removeprefix("\ufeff" * (self.count == 0))
        if "\0" in text:
            raise InputError(f"the file has NUL bytes, so it is not a table of text. {_NOT_TEXT}")
        lines = text.removesuffix("\n").split("\n") if text else []
        self.count += len(lines)
        if lines and len(lines[-1]) > MAX_LINE:
            raise _too_long(self.count)
        if lines and len(lines[-1]) > MAX_COLUMNS:
            _require_narrow(lines[-1])
        return lines


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line.lstrip(" ")))


def split(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip(" ") for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def rows_of(
    block: Sequence[str], first: int, separator: str, more: Iterable[str] = ()
) -> Iterator[Row]:
    """The rows of a block that starts at line `first`, with no blank ones and no comments.

    A quoted cell may run over several lines, and past the block's end into `more`.
    """
    numbered = enumerate(block, first)
    for number, line in numbered:
        if not is_comment(line):
            rest = chain((line for _, line in numbered), more)
            try:
                cells = next(split(chain([line], _continued(line, rest, separator)), separator))
            except csv.Error:
                raise InputError(
                    f"line {number:,} has a quote that is not closed, or a cell of more than "
                    f"{csv.field_size_limit():,} characters: {quoted(line)}. Correct it."
                ) from None
            if "".join(cells).strip():
                yield Row(number, cells)


def _continued(first: str, lines: Iterable[str], separator: str) -> Iterator[str]:
    """The further lines of a quoted cell. One that is a row itself betrays a stray quote."""
    width = len(next(split([first.replace('"', "")], separator)))
    for line in lines:
        cells = next(split([line.replace('"', "")], separator))
        inside = next(split([line.partition('"')[0]], separator))
        if len(cells) == width > 1 and NUMBER in map(kind_of, inside):
            break
        yield " " + line  # the line break becomes a space
    raise csv.Error


def _too_long(line: int) -> InputError:
    return InputError(
        f"line {line:,} is longer than the limit of {MAX_LINE:,} characters. "
        "Give a table with one row on each line, and fewer columns."
    )


def _require_narrow(line: str) -> None:
    width = max(len(line.split()), *(line.count(s) + 1 for s in SEPARATORS if s != " "))
    if width > MAX_COLUMNS:
        raise InputError(
            f"the file has {width:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Save the columns that you need, with one row for each example."
        )
