"""Correct digits on NIST's Statistical Reference Datasets: python benchmarks/nist.py FOLDER

FOLDER holds the .dat files for linear least squares. Digits are those of the worst coefficient
against the certified values, which have 15.
"""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import crossfoot
from crossfoot.core.tolerance import correct_digits


def load(path: Path) -> tuple[pd.DataFrame, list[float], bool]:
    """The table with y last, the certified coefficients, and whether there is an intercept."""
    text = path.read_text()
    certified = dict(re.findall(r"(?m)^\s*B(\d+)\s+(\S+)\s+\S+\s*$", text))
    first, last = map(int, re.search(r"Data\s+\(lines (\d+) to (\d+)\)", text).groups())
    y, *xs = np.loadtxt(text.splitlines()[first - 1 : last], unpack=True)
    if len(xs) == 1:
        xs = [xs[0] ** power for power in range(1, max(map(int, certified)) + 1)]
    table = pd.DataFrame({f"x{index}": x for index, x in enumerate(xs, 1)} | {"y": y})
    return table, [float(value) for value in certified.values()], "0" in certified


def main(folder: str) -> bool:
    print("| set | numpy `inv(X'X)` | R `ginv(X'X, tol = 0)` | `lstsq` | `lm.fit` | crossfoot |")
    print("|---|---|---|---|---|---|")
    ours, accused = {}, []
    for path in sorted(Path(folder).glob("*.dat")):
        table, certified, intercept = load(path)
        fit = crossfoot.fit(table, intercept=intercept)
        steps = [fit.step(f"{name}: coefficients") for name in ("normal equation", "least squares")]
        values = [answer.value for step in steps for answer in step.answers.values()]
        digits = [
            0 if value is None else min(15, correct_digits(value, certified))
            for value in (*values, fit.coefficients)
        ]
        print(f"| {path.stem} | {' | '.join(f'{figure:.1f}' for figure in digits)} |")
        ours[path.stem] = digits[-1]
        accused += [path.stem] * (not fit.agrees)
    met = sum(figure >= 13 for figure in ours.values()) >= 10 and ours.get("Filip", 0) >= 7.5
    print(f"\n13 digits on ten sets, and 7.5 on Filip: {'met' if met else 'MISSED'}")
    print(f"Sets on which a language was called wrong: {', '.join(accused) or 'none'}")
    return met and not accused


if __name__ == "__main__":
    raise SystemExit(not main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
