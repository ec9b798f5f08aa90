"""Step 1: who handed in what, for which lesson, and what in it is their own."""
