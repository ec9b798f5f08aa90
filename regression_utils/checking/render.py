"""Shows a message in a notebook."""

import html
import re

TONES = {"right": ("✓", "#009E73"), "wrong": ("✗", "#D55E00"), "waiting": ("○", "#888888"), "hint": ("→", "#0072B2")}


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


def show(tone: str, lines: list[str]) -> None:
    from IPython.display import display  # the grader needs this module but not IPython

    display(bundle(tone, lines), raw=True)
