"""What a student calls in a notebook."""

import gc
import os
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from regression_utils import i18n
from regression_utils.checking import plain
from regression_utils.checking.judge import judge
from regression_utils.checking.probe import names_used, probe_within, request_for
from regression_utils.checking.render import bundle, listed, show, verdict_bundle
from regression_utils.checking.verdict import Spec, Status, Verdict
from regression_utils.i18n import _
from regression_utils.paths import SHIPPED

CHECKS_FILE = "checks.json"


@dataclass
class _OpenLesson:
    specs: dict[str, Spec] = field(default_factory=dict)
    hints_given: Counter[str] = field(default_factory=Counter)


_lesson = _OpenLesson()


def start(lesson: str, language: str = "en") -> None:
    """Load a lesson's checks and set the style of its figures."""
    from regression_utils import style

    style.apply(language)
    gc.freeze()  # or the collector's tour of the libraries' objects makes a slider stall now and then
    for folder in (Path.cwd(), *SHIPPED.glob(f"notebooks*/{lesson}")):
        if (folder / CHECKS_FILE).is_file():
            checks = plain.loads((folder / CHECKS_FILE).read_bytes())
            if (checks["lesson"], checks["language"]) == (lesson, language):
                _lesson.specs = checks["exercises"]
                i18n.install(checks["text"])
                return
    show(
        bundle("wrong", [_("This notebook needs the file `checks.json` that came with it. Put the two in one folder.")])
    )


def check(name: str) -> None:
    """Say whether your answer to an exercise is right and, if it is not, what went wrong."""
    name = getattr(name, "__name__", name)
    right = False
    if _is_known(name):
        verdict = _verdict(name, sys._getframe(1).f_globals)
        right = verdict.status == Status.CORRECT
        nudge = [] if right else [_("`hint({name})` gives a nudge.").format(name=f'"{name}"')]
        show(verdict_bundle(name, verdict, *nudge))
    # nbgrader's Validate button counts a cell as failed only if it raises.
    if not right and os.environ.get("NBGRADER_EXECUTION") == "validate":
        raise AssertionError(_("`{name}` is not right yet.").format(name=name))


def solved(*names: str) -> bool:
    """Whether these exercises pass their checks. If not, say which ones the cell is waiting for."""
    namespace = sys._getframe(1).f_globals
    if not all(_is_known(name) for name in names):
        return False
    waiting = [name for name in names if _verdict(name, namespace).status != Status.CORRECT]
    if waiting:
        text = _("This cell is waiting for {names}. Run it again once the check says correct.")
        show(bundle("waiting", [text.format(names=listed(waiting))]))
    return not waiting


def hint(name: str) -> None:
    """Show one more hint for an exercise each time you ask."""
    name = getattr(name, "__name__", name)
    if not _is_known(name):
        return
    hints = _lesson.specs[name]["hints"]
    _lesson.hints_given[name] += 1
    lines = [
        _("Hint {number} of {count}: {hint}").format(number=number, count=len(hints), hint=text)
        for number, text in enumerate(hints[: _lesson.hints_given[name]], start=1)
    ]
    if len(lines) < len(hints):
        lines.append(_("Still stuck? Run this cell again for the next hint."))
    show(bundle("hint", lines))


def _is_known(name: object) -> bool:
    if isinstance(name, str) and name in _lesson.specs:
        return True
    if _lesson.specs:
        show(
            bundle(
                "wrong", [_("Give an exercise's name, in quotes: one of {names}.").format(names=listed(_lesson.specs))]
            )
        )
    else:
        show(bundle("wrong", [_("Run the first code cell of this notebook, then try again.")]))
    return False


def _verdict(name: str, namespace: dict[str, Any]) -> Verdict:
    def own_verdict(exercise: str) -> Verdict:
        spec = _lesson.specs[exercise]
        return judge(spec, probe_within(spec["seconds"], request_for(spec), namespace))

    verdict = own_verdict(name)
    if verdict.status == Status.CORRECT:
        return verdict
    used = names_used(name, namespace)
    broken = [
        helper
        for helper in _lesson.specs[name]["helpers"]
        if helper in used and own_verdict(helper).status != Status.CORRECT
    ]
    if broken:
        text = _("it calls your {names}, so get that right first. A mistake there does not cost you marks here.")
        return Verdict(Status.NOT_ATTEMPTED, [text.format(names=listed(broken))])
    return verdict
