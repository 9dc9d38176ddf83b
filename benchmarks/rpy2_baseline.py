"""The baselines that use rpy2.robjects in process. Prints one timing for each line it reads."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from rpy2 import robjects
from rpy2.robjects import numpy2ri

ROOT = Path(__file__).parents[1]


def cost() -> tuple[Callable[[], object], int]:
    robjects.r["source"](str(ROOT / "r" / "ex1.R"))
    function = robjects.globalenv["cost"]
    table = np.loadtxt(ROOT / "fixtures" / "ex1data1.txt", delimiter=",")
    # y is a column, because the converter makes a flat array non-conformable.
    X, y, theta = np.insert(table[:, :1], 0, 1, axis=1), table[:, 1:], np.array([-1.0, 2.0])
    return lambda: function(X, y, theta), 2000


action, repeats = globals()[sys.argv[1]]()
with (robjects.default_converter + numpy2ri.converter).context():
    for _ in sys.stdin:
        start = time.perf_counter()
        for _ in range(repeats):
            action()
        print((time.perf_counter() - start) / repeats, flush=True)
