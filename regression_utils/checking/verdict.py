"""What goes into the judge, and what comes out."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

# An exercise as `grader.define` freezes it: inputs, and what the solution and the known mistakes return for them.
Spec = dict[str, Any]
# What `probe` saw, and its part for one call.
Observation = dict[str, Any]
Outcome = dict[str, Any]


class Status(StrEnum):
    CORRECT = "correct"
    NOT_ATTEMPTED = "not_attempted"
    CRASHED = "crashed"
    TOO_SLOW = "too_slow"
    WRONG_SHAPE = "wrong_shape"
    INPUT_CHANGED = "input_changed"
    KNOWN_MISTAKE = "known_mistake"
    MISMATCH = "mismatch"


@dataclass(frozen=True)
class Verdict:
    status: Status
    lines: list[str]  # for the student, `code` in backticks; the first line stands on its own
    credit: float = 0.0  # the share of the points earned
    diagnosis: str = ""  # the known mistake's name


def known_mistake(mistake: dict[str, Any], details: list[str], credit: float = 0.0) -> Verdict:
    return Verdict(Status.KNOWN_MISTAKE, [mistake["message"], *details], credit, mistake["name"])
