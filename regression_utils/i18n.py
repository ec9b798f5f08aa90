"""Looks up text for students in the gettext catalogue of the edition in use."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_notebook_catalogue: dict[str, str] = {}
# The grader writes to students of both editions at once, one in each thread.
_thread_catalogue: ContextVar[Mapping[str, str]] = ContextVar("catalogue", default=_notebook_catalogue)


def _(text: str) -> str:
    return _thread_catalogue.get().get(text, text)


def install(catalogue: Mapping[str, str]) -> None:
    _notebook_catalogue.clear()
    _notebook_catalogue.update(catalogue)


@contextmanager
def speaking(catalogue: Mapping[str, str]) -> Iterator[None]:
    token = _thread_catalogue.set(catalogue)
    try:
        yield
    finally:
        _thread_catalogue.reset(token)
