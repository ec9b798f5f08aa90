"""Step 5: a feedback page for each student, and the class report."""
