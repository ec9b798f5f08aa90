"""The look of every figure in the course."""

from functools import cache

import matplotlib as mpl
from cycler import cycler
from matplotlib import font_manager

from regression_utils.paths import PACKAGE

# Okabe and Ito's palette, which colour-blind readers can tell apart: "C0" for data, "C1" for the fit.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555"]


@cache
def _chinese_font() -> str:
    file = PACKAGE / "fonts" / "CourseSansSC.otf"
    font_manager.fontManager.addfont(file)
    return font_manager.FontProperties(fname=file).get_name()


def apply(language: str) -> None:
    # Labels that contain a formula use the first font alone, so the Chinese edition needs its own font first.
    fonts = [_chinese_font(), "DejaVu Sans"] if language == "zh" else ["DejaVu Sans", _chinese_font()]
    mpl.rcParams.update(
        {
            "font.family": fonts,
            "figure.figsize": (6.4, 4.0),
            "axes.prop_cycle": cycler(color=COLOURS),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlesize": 11,
            "axes.axisbelow": True,
            "axes.grid": True,
            "grid.color": "#e8e8e8",
            "legend.fontsize": 9,
            "lines.markersize": 5,
        }
    )
