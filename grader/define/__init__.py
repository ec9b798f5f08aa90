"""The kinds of exercise that a file in `exercises/` can define. `docs/authoring.md` shows each."""

from grader.define.base import Mistake
from grader.define.by_hand import ByHand, Slip, Step
from grader.define.choice import Choice, Option
from grader.define.function import Function
from grader.define.prediction import Prediction
from grader.define.scatter import Scatter
from grader.define.written import Written

__all__ = ["ByHand", "Choice", "Function", "Mistake", "Option", "Prediction", "Scatter", "Slip", "Step", "Written"]
