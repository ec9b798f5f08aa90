"""Stops code that runs too long, in any thread and on any system (Windows has no alarm signal)."""

import ctypes
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")
TICK = 0.05
# Processor time is what counts, so a busy computer is not held against the student. This stops code that sleeps.
WALL_FACTOR = 10


class TooSlow(BaseException):
    """Not an `Exception`, so that `except Exception` does not swallow it."""


class _Interruption(TooSlow):
    def __init__(self) -> None:
        # A bare `except:` catches this. Raising again on its next line, inside the handler, gets out of the loop.
        def raise_in_handler(frame: Any, event: str, _argument: Any) -> Any:
            if event == "line":
                raise TooSlow
            return raise_in_handler

        caller = sys._getframe().f_back
        frames = [frame for frame, _line in traceback.walk_stack(caller)]
        codes = [frame.f_code for frame in frames]
        if run_within.__code__ in codes:
            for frame in frames[: codes.index(run_within.__code__)]:
                frame.f_trace = raise_in_handler
            sys.settrace(lambda *_call: None)


def run_within(seconds: float, work: Callable[[], T]) -> T:
    """Return `work()`, or raise `TooSlow` once it has used `seconds` of processor time."""
    target, finished, lock = threading.get_ident(), threading.Event(), threading.Lock()

    def watch() -> None:
        cpu_start, wall_start = time.process_time(), time.monotonic()
        while not finished.wait(TICK):
            stack = traceback.walk_stack(sys._current_frames()[target])
            if any("importlib._bootstrap" in frame.f_code.co_filename for frame, _line in stack):
                cpu_start, wall_start = time.process_time(), time.monotonic()  # a first import is slow for everyone
                continue
            cpu, wall = time.process_time() - cpu_start, time.monotonic() - wall_start
            if min(cpu, wall) > seconds or wall > seconds * WALL_FACTOR:  # a library's threads each add to cpu
                with lock:
                    if not finished.is_set():
                        interruption = ctypes.py_object(_Interruption)
                        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(target), interruption)

    tracer = sys.gettrace()
    threading.Thread(target=watch, daemon=True).start()
    try:
        return work()
    finally:
        with lock:
            finished.set()
        sys.settrace(tracer)
