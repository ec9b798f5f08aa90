"""The `grader` command line. The commands are imported only once one is chosen, which keeps `--help` instant."""

import argparse
import os
import sys
from pathlib import Path

from grader.errors import GraderError


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number above 0")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="grader", description="Build, hand out and grade the regression course.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    command("init", "write a course folder of your own").add_argument("folder", metavar="DIR", type=Path)

    build = command("build", "make solutions/ and notebooks/ from lessons/ and exercises/")
    build.add_argument("lessons", nargs="*", metavar="LESSON", help="names or numbers (default: all)")
    build.add_argument("--check", action="store_true", help="only report what is out of date")
    build.add_argument("--force", action="store_true", help="run the solutions again even if they have not changed")

    release = command("release", "make the students' handout")
    release.add_argument("-o", "--output", metavar="FILE.zip", type=Path, default=Path("handout.zip"))
    release.add_argument("--lang", default="en", help="en (default) or zh")

    grade = command("grade", "grade zips, folders or notebooks")
    grade.add_argument("paths", nargs="*", metavar="PATH", type=Path, help="default: what nbgrader collect gathered")
    grade.add_argument(
        "--force", action="store_true", help="regrade everything, and let these files replace later ones"
    )

    export = command("export", "write grades for a learning platform, or the feedback")
    export.add_argument("-o", "--output", metavar="FILE", type=Path, help=".csv or .xlsx (default: in DIR)")
    export.add_argument("--sheet", metavar="FILE", type=Path, help="the platform's grade sheet, to fill in a copy of")
    export.add_argument("--lesson", help="this lesson's grade rather than the course total")
    export.add_argument("--column", help="the sheet's column to fill, if several could take the grade")
    export.add_argument("--feedback", metavar="FILE.zip", type=Path, help="write all feedback pages as one zip")

    demo = command("demo", "make up a class and grade it")
    for grading in (grade, export, demo):
        grading.add_argument("--into", metavar="DIR", type=Path, help="where results are kept (default: grading/)")
        grading.add_argument("--workers", metavar="N", type=_positive, help="default: one for each processor")
        grading.add_argument("--scheduler", metavar="ADDRESS", help="grade on a Dask cluster")
        grading.add_argument("--no-sandbox", action="store_true", help="run student code with all your own rights")
    return parser


def main(argv: list[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    # Our arrays are tiny, and the processors are needed for students' code.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from grader import commands

    try:
        return int(getattr(commands, arguments.command)(arguments) or 0)
    except (GraderError, OSError) as error:
        print(f"grader: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("grader: stopped. Run the command again to finish.", file=sys.stderr)
        return 130
