"""Plain nbgrader, configured with directory names only: the oracle for marks, and the baseline for speed."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

CONFIG = """\
c = get_config()
c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "plain/release"
c.CourseDirectory.submitted_directory = "plain/submitted"
c.CourseDirectory.autograded_directory = "plain/autograded"
c.CourseDirectory.feedback_directory = "plain/feedback"
"""


def use_plain_nbgrader(course: Path) -> Path:
    """Replaces a course folder's configuration, and returns where submissions go."""
    (course / "nbgrader_config.py").write_text(CONFIG)
    return course / "plain" / "submitted"


def nbgrader(course: Path, *arguments: str) -> str:
    done = subprocess.run([sys.executable, "-m", "nbgrader", *arguments], cwd=course, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout


def auto_scores(gradebook: Path) -> dict[tuple[str, ...], float | None]:
    """By student, lesson and cell."""
    query = """SELECT student_id, notebook.name, base_cell.name, auto_score FROM grade
               JOIN base_cell ON base_cell.id = cell_id
               JOIN submitted_notebook AS work ON work.id = grade.notebook_id
               JOIN notebook ON notebook.id = work.notebook_id
               JOIN submitted_assignment AS handed_in ON handed_in.id = work.assignment_id"""
    with closing(sqlite3.connect(gradebook)) as db:
        return {tuple(key): score for *key, score in db.execute(query)}
