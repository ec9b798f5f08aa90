"""Writes an exported file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from grader.errors import GraderError


@contextmanager
def replacing(output: Path) -> Iterator[BinaryIO]:
    draft = output.with_name(f".{output.name}.{os.getpid()}.part")
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            yield file
        draft.replace(output)
    except OSError as error:
        raise GraderError(f"Could not write {output}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
