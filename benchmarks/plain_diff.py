"""What a user would write in the place of `crossfoot diff`: read, merge and compare with pandas."""

import sys

import numpy as np
import pandas as pd

left, right, keys = pd.read_csv(sys.argv[1]), pd.read_csv(sys.argv[2]), sys.argv[3].split(",")
both = left.merge(right, how="outer", on=keys, indicator=True)
matched = both[both["_merge"] == "both"]
differing = 0
for name in left.columns.difference(keys):
    ours, theirs = matched[f"{name}_x"], matched[f"{name}_y"]
    if ours.dtype.kind == "f":
        differing += (~np.isclose(ours, theirs, rtol=1e-9, atol=0, equal_nan=True)).sum()
    else:
        differing += (ours != theirs).sum()
print(len(both) - len(matched), differing)
