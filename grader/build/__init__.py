"""From `lessons/` and `exercises/` to the notebooks, the handout and a new course folder."""
