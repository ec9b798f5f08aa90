"""What each `grader` command does and prints. Each imports only what it needs: nbgrader alone takes seconds."""

import tempfile
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from grader.course import PACKAGE, Course
from grader.errors import GraderError

if TYPE_CHECKING:
    from grader.pipeline import Summary
    from grader.settings import Settings

DEMO_SIZE = 40


def init(arguments: Namespace) -> None:
    from grader.build.new_course import new_course

    new_course(arguments.folder)
    print(f"Wrote a course in {arguments.folder}. In it, try `grader demo` and `grader release`.")


def build(arguments: Namespace) -> int:
    from grader.build.notebooks import build

    course = Course.find()
    if course.root.is_relative_to(PACKAGE):
        raise GraderError("This is not a course folder. Go to one, or make one with `grader init DIR`.")
    lessons = [course.lesson(name) for name in arguments.lessons] or list(course.lessons.values())
    out_of_date = False
    for change in build(course, lessons, write=not arguments.check, rerun=arguments.force):
        file = change.file.relative_to(course.root)
        if change.worked_in:
            print(f"left alone: {file} has someone's work in it. Move it elsewhere to get a fresh one.")
        else:
            print(f"{'out of date' if arguments.check else 'built'}: {file}", flush=True)
        # Release and grading read solutions/, so a worked notebook in notebooks/ holds nothing up.
        out_of_date |= arguments.check or (change.worked_in and file.parts[0].startswith("solutions"))
    if not out_of_date:
        print("The build is complete.")
    return int(out_of_date)


def release(arguments: Namespace) -> None:
    from grader.build.handout import write_handout

    write_handout(Course.find(), arguments.output, arguments.lang)
    print(f"Wrote {arguments.output}. Its README tells students how to start.")


def grade(arguments: Namespace) -> None:
    into = _into(arguments)
    _print_summary(_run(arguments, arguments.paths, into), into)


def demo(arguments: Namespace) -> None:
    from grader.made_up import write_demo_class
    from grader.record.demo import holds_real_work
    from grader.settings import Settings

    into = _into(arguments)
    if holds_real_work(into):
        if arguments.into:
            raise GraderError(f"{into} holds a real class. Give the demo another folder.")
        into /= "demo"
    with tempfile.TemporaryDirectory() as folder:
        write_demo_class(Path(folder), next(iter(Course.find().lessons.values())), DEMO_SIZE)
        print(f"Made up a class of {DEMO_SIZE}.", flush=True)
        summary = _run(arguments, [Path(folder)], into, Settings())  # without the real class's roster
    _print_summary(summary, into)


def export(arguments: Namespace) -> None:
    from grader.export import export_feedback, export_grades
    from grader.settings import load_settings

    course, into, sheet = Course.find(), _into(arguments), arguments.sheet
    if not any((into / name).exists() for name in ("attempts", "submitted")):
        raise GraderError(f"There are no grades in {into}. Run `grader grade` first.")
    lesson = course.lesson(arguments.lesson).name if arguments.lesson else None
    _run(arguments, [], into)  # takes in marks from Formgrader and changes of policy
    if arguments.feedback:
        print(*export_feedback(into, arguments.feedback), sep="\n")
    if arguments.output or sheet or not arguments.feedback:
        output = arguments.output or into / (f"filled-{sheet.name}" if sheet else "totals.csv")
        print(*export_grades(into, load_settings(course.root), output, sheet, lesson, arguments.column), sep="\n")


def _into(arguments: Namespace) -> Path:
    """`grading/` in the course folder, where Formgrader looks, even from one of its subfolders."""
    root = Course.find().root
    return arguments.into or (root if root in Path.cwd().parents else Path()) / "grading"


def _run(arguments: Namespace, paths: Sequence[Path], into: Path, settings: "Settings | None" = None) -> "Summary":
    from grader import pipeline

    options = pipeline.Options(
        not arguments.no_sandbox, arguments.workers, arguments.scheduler, getattr(arguments, "force", False), settings
    )
    return pipeline.grade(Course.find(), paths, into, options)


def _print_summary(summary: "Summary", into: Path) -> None:
    statuses = Counter(standing.status for standing in summary.standings)
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    print(f"Ran {summary.newly_graded} notebook(s). The class now stands at: {counts}.")
    flagged = [standing for standing in summary.standings if standing.status in ("needs_review", "unreadable")]
    for standing in flagged[:10]:
        line = f"  {standing.submission.person.id}, {standing.submission.lesson or 'no lesson'}: {standing.notes[0]}"
        print("".join(character if character.isprintable() else "?" for character in line))
    if len(flagged) > 10:
        print(f"  and {len(flagged) - 10} more, in the report")
    if pending := sum(standing.pending for standing in summary.standings):
        print(f"{pending} written answer(s) await marking in Formgrader.")
    print(f"Report: {into / 'report.html'}\nTables: {into / 'grades.csv'}, {into / 'exercises.csv'}")
