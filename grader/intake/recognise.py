"""Tells from a file's content which lesson it is, and in which edition."""

import re
from collections import Counter
from functools import cached_property

from grader.course import Course
from grader.intake.notebook import SubmittedCell
from grader.intake.template import TemplateCell, squeezed, template_of

_NAMED = re.compile(r"""(?:\bdef +|\bcheck\(\\?["']|\bstart\(\\?["'])(\w+)|^(\w+) *=""", re.MULTILINE)


class Recogniser:
    def __init__(self, course: Course) -> None:
        self.course = course

    @cached_property
    def _templates(self) -> dict[tuple[str, str], list[TemplateCell]]:
        return {
            (name, language): template_of(lesson.handout(language))
            for name, lesson in self.course.lessons.items()
            for language in self.course.languages
            if lesson.notebook_file("solutions", language).is_file()
        }

    @cached_property
    def _texts(self) -> dict[tuple[str, str], set[str]]:
        return {edition: {cell.text for cell in cells} for edition, cells in self._templates.items()}

    @cached_property
    def _names(self) -> dict[str, set[str]]:
        return {
            lesson: {lesson, *(cell.exercise for cell in cells if cell.role == "answer")}
            for (lesson, _language), cells in self._templates.items()
        }

    def editions(self, cells: list[SubmittedCell]) -> list[tuple[str, str]]:
        """The (lesson, language) of a notebook. More than one if it holds most of several lessons."""
        texts = {squeezed(cell.source) for cell in cells}
        named = _names_in("\n".join(cell.source for cell in cells)) | {cell.grade_id for cell in cells}
        shared = Counter({lesson: len(named & names) for lesson, names in self._names.items()})
        found: list[tuple[str, str]] = []
        for lesson, count in shared.most_common():
            if count and (not found or 2 * count > len(self._names[lesson])):
                editions = [edition for edition in self._texts if edition[0] == lesson]
                found.append(max(editions, key=lambda edition: len(texts & self._texts[edition])))
        return found

    def own_text(self, cells: list[SubmittedCell], edition: tuple[str, str]) -> list[str]:
        return [text for cell in cells if (text := squeezed(cell.source)) and text not in self._texts[edition]]

    def lesson_mentioned(self, data: bytes, filename: str) -> str:
        """For a file that cannot be read as a notebook: the lesson that it seems to be, if any."""
        text = filename + data[:2_000_000].decode("latin-1")
        named = _names_in(text) | {lesson for lesson in self._names if lesson in text}
        lesson = max(self._names, key=lambda lesson: len(named & self._names[lesson]), default="")
        return lesson if lesson and named & self._names[lesson] else ""


def _names_in(text: str) -> set[str]:
    return {called or assigned for called, assigned in _NAMED.findall(text)}
