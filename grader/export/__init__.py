"""Grades and feedback, in the form that a learning platform takes."""

from grader.export.feedback import export_feedback
from grader.export.grades import export_grades

__all__ = ["export_feedback", "export_grades"]
