"""Writing a file whole or not at all."""

import os
from pathlib import Path

from pureerm.errors import InputError


def write_whole(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Write beside `path`, then rename: an interruption leaves the old file as it was."""
    target = Path(path).resolve()
    draft = target.parent / f".{target.name}.{os.getpid()}.part"
    try:
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. Choose another path.") from None
