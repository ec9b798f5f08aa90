"""Step 3: from what a student's code returned to marks. This runs outside the student's process."""
