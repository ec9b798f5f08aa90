"""Step 4: marks into nbgrader's gradebook, and from there, with the course's policy, into the tables."""
