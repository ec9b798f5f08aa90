"""The `grader` command. Each subcommand imports its own code, which keeps `--help` instant."""

import argparse
import sys

from grader.errors import GraderError


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="grader")
    build = parser.add_subparsers(required=True).add_parser("build")
    build.add_argument("lessons", nargs="*")
    build.add_argument("--check", action="store_true")
    build.add_argument("--force", action="store_true")
    args = parser.parse_args(argv)
    from grader.build.notebooks import build as run
    from grader.course import Course

    course = Course.find()
    try:
        for change in run(course, [course.lesson(n) for n in args.lessons], not args.check, args.force):
            print(change)
    except GraderError as error:
        print(error, file=sys.stderr)
        return 1
    return 0
