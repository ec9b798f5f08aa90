"""Keeps the demo's made-up class out of a real one."""

import shutil
from pathlib import Path

from grader.intake.attempts import Attempts
from grader.record.gradebook import open_gradebook

DEMO_PREFIX = "made-up-demo-"


def holds_real_work(into: Path) -> bool:
    folders = [*(into / "attempts").glob("*/"), *(into / "submitted").glob("*/")]
    return any(not folder.name.startswith(DEMO_PREFIX) for folder in folders)


def drop_demo_class(into: Path, attempts: Attempts) -> None:
    """Once real work arrives. The ledger forgets them last, so a killed run leaves nothing half removed."""
    demo = {attempt.sender for attempt in attempts.all if attempt.sender.startswith(DEMO_PREFIX)}
    if not demo or not holds_real_work(into):
        return
    with open_gradebook(into) as book:
        for student in demo:
            book.remove_student(student)
            for step in ("submitted", "autograded", "feedback", "attempts"):
                shutil.rmtree(into / step / student, ignore_errors=True)
    attempts.all = [attempt for attempt in attempts.all if attempt.sender not in demo]
