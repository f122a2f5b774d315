"""The rows of a table in blocks, column by column, once its layout is known."""

import csv
import marshal
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from pureerm.data.cells import NUMBER, kind_of, quoted
from pureerm.data.layout import Layout, find_layout
from pureerm.data.lines import Lines, Row, is_comment, rows_of, split
from pureerm.errors import InputError


class Block(NamedTuple):
    """Row n of the columns is on line `lines[n]`."""

    lines: Sequence[int]
    columns: Sequence[Sequence[str]]

    def parts(self, size: int) -> Iterator["Block"]:
        for n in range(0, len(self.lines), size):
            yield Block(self.lines[n : n + size], [c[n : n + size] for c in self.columns])


class Tally:
    """How many lines were passed over, and the first few."""

    def __init__(self) -> None:
        self.count, self.first = 0, list[int]()

    def add(self, lines: Sequence[int]) -> None:
        self.count += len(lines)
        self.first += lines[: 5 - len(self.first)]


class Blocks:
    """Iterating reads the file, once. `comments` are those among the rows."""

    def __init__(self, lines: Lines, skip: int, header: bool | None, target: str) -> None:
        self._lines, self.comments = lines, Tally()
        block = lines.block(20)
        while block and (lines.count <= skip + 20 or is_comment(block[-1].strip() or "#")):
            more = lines.block()  # the table has hardly begun
            if not more:
                break
            block = block[max(0, skip - (lines.count - len(more) - len(block))) :] + more
        first = lines.count - len(block) + 1
        block, first = block[max(0, skip + 1 - first) :], max(first, skip + 1)
        self.layout: Layout = find_layout(block, first, header, target)
        start = self.layout.start - first
        while (
            start
            and re.match(r"#[\w¡¿]", block[start - 1])
            and first + start > self.layout.header_line + 1
        ):
            start -= 1  # it may be the first row, and is judged with the others
        self._start = block[start:]

    def __iter__(self) -> Iterator[Block]:
        width, text = self.layout.width, self._start
        while text:
            first = self._lines.count - len(text) + 1
            if block := self._clean(text, first) or self._row_by_row(text, first):
                yield block
            text = self._lines.block(min(width, 500_000 // width))

    def _clean(self, text: Sequence[str], first: int) -> Block | None:
        """The fast way, if each line is a whole row and none is blank or a comment."""
        try:
            rows = list(split(text, self.layout.separator, strict=True))
        except csv.Error:
            return None
        if len(rows) != len(text) or len(set(map(len, rows))) > 1:
            return None
        columns, width = list(zip(*rows)), self.layout.width
        if len(columns) < width or any("".join(extra).strip() for extra in columns[width:]):
            return None
        starts = {cell.lstrip()[:1] for cell in columns[0]}
        if not starts.isdisjoint(("", "#", "/", "%", "`")):
            return None
        return Block(range(first, first + len(rows)), columns[:width])

    def _row_by_row(self, text: Sequence[str], first: int) -> Block | None:
        separator, width = self.layout.separator, self.layout.width
        rows = list(rows_of(text, first, separator, self._lines.one_by_one()))
        for row in rows:
            if not row.fits(width):
                raise _ragged(row, width, text[row.line - first], separator)
        comments = [n for n, line in enumerate(text, first) if is_comment(line)]
        self.comments.add(comments)
        if not rows:
            return None
        # A row may start with `#1 seed` among text, and among numbers with an error such as `#NV`.
        doubtful = r"#[¡¿]?[A-Z]{2}" if kind_of(rows[0].cells[0]) == NUMBER else r"#\w"
        for n in comments:
            if re.match(doubtful, text[n - first]):
                _refuse_if_row(text[n - first], n, separator, width)
        return Block([row.line for row in rows], list(zip(*(row.cells[:width] for row in rows))))


class Spool:
    """Blocks to go over again: the first in memory, and any more in a temporary file."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._kept, self._sizes = stack, list[Block](), list[int]()

    def add(self, block: Block) -> None:
        if not self._kept:
            self._kept.append(block)
            return
        if not self._sizes:
            from tempfile import TemporaryFile  # slow to import, and small files never need it

            self._file = self._stack.enter_context(TemporaryFile())  # noqa: SIM115
        plain = list(block.lines), list(map(tuple, block.columns))
        self._sizes.append(self._file.write(marshal.dumps(plain)))

    def __iter__(self) -> Iterator[Block]:
        yield from self._kept
        if self._sizes:
            self._file.seek(0)
        for size in self._sizes:
            yield Block(*marshal.loads(self._file.read(size)))


def _ragged(row: Row, width: int, line: str, separator: str) -> InputError:
    if len(row.cells) > width:
        remedy = f"Put quotes around cells that have {separator!r} in them, and write numbers "
        remedy += "without thousands separators."
    else:
        remedy = "Write NA for a missing value, or start the line with # if it is not a row."
    return InputError(
        f"the rows are ragged: line {row.line:,} has {len(row.cells)} "
        f"cell{'s' * (len(row.cells) > 1)}, not {width}: {quoted(line, 60)}. {remedy}"
    )


def _refuse_if_row(line: str, number: int, separator: str, width: int) -> None:
    cells = line.split(None if separator == " " else separator)
    if len(cells) == width and NUMBER in map(kind_of, cells):
        raise InputError(
            f"line {number:,} may be a comment or a row: {quoted(line)}. "
            "Put a space after the # for a comment, or quotes around the first cell for a row."
        )
