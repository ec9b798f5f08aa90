"""Runs a student's answer on given inputs and reports what happened. It knows no right answer."""

import copy
import dis
import io
import linecache
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from types import CodeType, FrameType, FunctionType
from typing import Any

import numpy as np

from regression_utils.checking.deadline import TooSlow, run_within
from regression_utils.checking.plain import to_plain
from regression_utils.checking.verdict import Observation, Outcome, Spec

Request = dict[str, Any]
Namespace = dict[str, Any]


class CappedText(io.StringIO):
    """Keeps the start of what is printed and drops the rest."""

    def __init__(self, limit: int) -> None:
        super().__init__()
        self.limit = limit

    def write(self, text: str) -> int:
        super().write(text[: max(0, self.limit - self.tell())])
        return len(text)


def request_for(spec: Spec) -> Request:
    """The part of an exercise that the student's process may see."""
    return {key: spec[key] for key in ("name", "variables", "cases", "banned") if key in spec}


def probe_within(seconds: float, request: Request, namespace: Namespace) -> Observation:
    streams = sys.stdout, sys.stderr
    try:
        return run_within(seconds, lambda: probe(request, namespace))
    except TooSlow:
        sys.stdout, sys.stderr = streams  # the interruption may have cut the clean-up short
        return {"stopped": "time"}


def probe(request: Request, namespace: Namespace) -> Observation:
    if "variables" in request:
        given = [name for name in request["variables"] if namespace.get(name, ...) is not ...]
        return {"values": {name: _read(namespace[name]) for name in given}}
    function = namespace.get(request["name"])
    if not callable(function):
        return {"undefined": True}
    with warnings.catch_warnings(), np.errstate(all="ignore"), _watching(request["banned"]) as routines:
        warnings.simplefilter("ignore")
        outcomes = [_call(function, arguments, namespace) for arguments in request["cases"]]
    data = [name for name in names_used(request["name"], namespace) if hasattr(type(namespace.get(name)), "__array__")]
    return {"outcomes": outcomes, "routines": sorted(routines), "notebook_data": sorted(data)}


def _read(value: Any) -> Any:
    try:
        return to_plain(value)
    except Exception:
        return {"other": type(value).__name__}


def _call(function: Any, arguments: list[Any], namespace: Namespace) -> Outcome:
    passed, printed = copy.deepcopy(arguments), CappedText(300)
    outcome: Outcome
    try:
        with redirect_stdout(printed), redirect_stderr(CappedText(0)):
            outcome = {"value": _read(function(*passed))}
    except (Exception, SystemExit) as error:
        frames = [(f, n) for f, n in traceback.walk_tb(error.__traceback__) if f.f_globals is namespace]
        line = linecache.getline(frames[-1][0].f_code.co_filename, frames[-1][1]) if frames else ""
        outcome = {"error": type(error).__name__, "message": str(error)[:300], "line": line.strip()[:200]}
    outcome["changed"] = [i for i, before in enumerate(arguments) if not np.array_equal(before, passed[i])]
    outcome["printed"] = printed.getvalue()
    return outcome


@contextmanager
def _watching(banned: list[str]) -> Iterator[set[str]]:
    """Collects the banned routines that get called, under whatever name they were imported."""
    called: set[str] = set()
    if not banned:
        yield called
        return
    by_last_name: dict[str, list[str]] = {}
    for routine in banned:
        by_last_name.setdefault(routine.rpartition(".")[2], []).append(routine)

    def on_call(frame: FrameType, event: str, _argument: Any) -> None:
        if event == "call":
            package = str(frame.f_globals.get("__name__")).partition(".")[0]
            for name in (package, *frame.f_code.co_qualname.split(".")):
                for routine in by_last_name.get(name, ()):
                    if routine.partition(".")[0] == package:
                        called.add(routine)

    profiler = sys.getprofile()
    sys.setprofile(on_call)
    try:
        yield called
    finally:
        sys.setprofile(profiler)


def names_used(name: str, namespace: Namespace) -> set[str]:
    """Every global that a function may read, itself or through the student's other functions."""
    found: set[str] = set()
    visited: set[int] = set()
    pending = [namespace.get(name)]
    while pending:
        item = pending.pop()
        if id(item) in visited:
            continue
        visited.add(id(item))
        if isinstance(item, CodeType):
            new = {step.argval for step in dis.get_instructions(item) if step.opname == "LOAD_GLOBAL"} - found
            found |= new
            pending += [*map(namespace.get, new), *item.co_consts]
        elif isinstance(item, FunctionType):  # a decorator keeps the student's function in its closure
            pending += [item.__code__] if item.__globals__ is namespace else []
            with suppress(ValueError):
                pending += [cell.cell_contents for cell in item.__closure__ or ()]
    return found


@contextmanager
def replaced(namespace: Namespace, names: Namespace) -> Iterator[None]:
    """Sets some globals for a while, and then puts all of them back as they were."""
    before = dict(namespace)
    namespace.update(names)
    try:
        yield
    finally:
        namespace.clear()
        namespace.update(before)
