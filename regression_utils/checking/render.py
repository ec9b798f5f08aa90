"""Shows a message in a notebook."""

import html
import re
from collections.abc import Iterable

from regression_utils.checking.verdict import Status, Verdict
from regression_utils.i18n import _

TONES = {"right": ("✓", "#009E73"), "wrong": ("✗", "#D55E00"), "waiting": ("○", "#888888"), "hint": ("→", "#0072B2")}


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def line_as_html(line: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(line))


def bundle(tone: str, lines: list[str]) -> dict[str, str]:
    sign, colour = TONES[tone]
    lines = [f"{sign} {lines[0]}", *lines[1:]]
    # The classes keep MathJax away from dollar signs; a see-through tint suits light and dark themes alike.
    style = f"border-left: 4px solid {colour}; background: {colour}14; padding: 0.5em 0.9em; line-height: 1.7"
    body = "<br>".join(map(line_as_html, lines))
    return {
        "text/plain": "\n".join(lines),
        "text/html": f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{body}</div>',
    }


def verdict_bundle(name: str, verdict: Verdict, *more_lines: str) -> dict[str, str]:
    tone = {Status.CORRECT: "right", Status.NOT_ATTEMPTED: "waiting"}.get(verdict.status, "wrong")
    return bundle(
        tone, [_("`{name}`: {message}").format(name=name, message=verdict.lines[0]), *verdict.lines[1:], *more_lines]
    )


def show(message: dict[str, str]) -> None:
    from IPython.display import display  # the grader needs this module but not IPython

    display(message, raw=True)
