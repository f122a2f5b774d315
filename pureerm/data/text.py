"""Other people's text, made safe to print. This module imports nothing, so it is free to load."""


def printable(text: str) -> str:
    r"""One line, with control characters spelt out so that a terminal ignores them.

    >>> print(printable("größe\x1b[2J\ncm"))
    größe\x1b[2J\ncm
    """
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def printable_lines(text: str) -> str:
    r"""The same, but its line breaks are kept.

    >>> print(printable_lines("one\r\ntwo"))
    one\r
    two
    """
    return "\n".join(map(printable, text.split("\n")))
