"""Exercise 2, put together: importing each part adds it to the exercise."""

from crossfoot.exercises.ex2 import conventions, pitfalls
from crossfoot.exercises.ex2.tasks import exercise

__all__ = ["conventions", "exercise", "pitfalls"]
