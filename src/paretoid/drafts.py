"""Write a file whole or not at all."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Give a draft file to write, which takes the place of `path` if the block succeeds.

    Raises:
        OSError: The draft cannot be written. The error names `path`.

    Examples:
        >>> with replacing("note.txt") as draft:
        ...     _ = draft.write_text("whole")
        >>> Path("note.txt").read_text()
        'whole'
    """
    target = Path(path).resolve()
    draft = target.with_name(f".paretoid-{secrets.token_hex(6)}{target.suffix}")
    try:
        draft.touch()
        try:
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        if error.filename is not None and str(error.filename) != str(draft):
            raise
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
