"""The longer drawing code of the lessons, one module a lesson. None of it solves an exercise."""
