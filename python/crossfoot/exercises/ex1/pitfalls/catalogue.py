"""The one catalogue of pitfalls. `ex1`, `check`, `pitfalls`, the report and the docs read it."""

from crossfoot.exercises.ex1.pitfalls import of_cost, of_descent, of_scaling, of_solving
from crossfoot.exercises.ex1.pitfalls.entry import Pitfall

PITFALLS: dict[str, Pitfall] = {
    pitfall.name: pitfall
    for group in (of_cost, of_descent, of_scaling, of_solving)
    for pitfall in group.PITFALLS
}
