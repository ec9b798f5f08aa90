"""The one way from a student's outputs to a verdict: `check`, nbgrader's test cells and `grader grade` all use it."""

from regression_utils.checking.by_hand import judge_by_hand
from regression_utils.checking.choice import judge_choice
from regression_utils.checking.function import judge_function
from regression_utils.checking.prediction import judge_prediction
from regression_utils.checking.scatter import judge_scatter
from regression_utils.checking.verdict import Observation, Spec, Status, Verdict
from regression_utils.i18n import _

JUDGES = {
    "function": judge_function,
    "by_hand": judge_by_hand,
    "choice": judge_choice,
    "scatter": judge_scatter,
    "prediction": judge_prediction,
}


def judge(spec: Spec, seen: Observation) -> Verdict:
    if seen.get("stopped") == "time":
        return Verdict(Status.TOO_SLOW, [_("it ran too long and was stopped. Look for a loop that never ends.")])
    if "stopped" in seen:
        return Verdict(Status.CRASHED, [_("it brought Python down, or used far more memory or disk than it needs.")])
    if seen.get("undefined"):
        text = _("not attempted yet: no function of this name has been defined. Write it, and run its cell.")
        return Verdict(Status.NOT_ATTEMPTED, [text])
    if seen.get("values") == {}:
        text = _("not attempted yet. Put your answer in place of `...`, run that cell, then run this one again.")
        return Verdict(Status.NOT_ATTEMPTED, [text])
    if "outcomes" in seen and all(outcome.get("error") == "NotImplementedError" for outcome in seen["outcomes"]):
        text = _("not attempted yet. Put your code in place of `raise NotImplementedError()` and run that cell.")
        return Verdict(Status.NOT_ATTEMPTED, [text])
    if seen.get("routines"):
        text = _("`{routine}` does the very thing that this exercise asks you to build. Write the steps yourself.")
        return Verdict(Status.KNOWN_MISTAKE, [text.format(routine=seen["routines"][0])], diagnosis="ready_made")
    return JUDGES[spec["kind"]](spec, seen)
