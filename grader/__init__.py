"""The instructor's side of the course. Students never get this package."""
