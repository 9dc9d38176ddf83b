"""Right ports of reference.R, with other names, other layouts and temporaries of their own."""

import numpy as np
import pandas as pd
from scipy import stats


def differential(table, labels):
    expressed = (table > 0).sum(axis=1) >= 2
    reads = table[expressed].T
    depth = reads.sum(axis=1)
    shares = reads / depth[:, None]
    upper = np.quantile(shares, 0.75, axis=1)
    distance = abs(upper - upper.mean())
    anchor = np.argmin(distance)
    factors = []
    for sample in shares:
        both = (sample > 0) & (shares[anchor] > 0)
        ratios = sample[both] / shares[anchor][both]
        logs = np.log2(ratios)
        factors.append(2 ** stats.trim_mean(logs, 0.2))
    scaling = np.array(factors) / stats.gmean(factors)
    effective = depth * scaling + 1
    level = np.log2((reads + 0.5) / effective[:, None] * 1e6)
    middle = np.median(level, axis=0)
    width = 1.4826 * stats.median_abs_deviation(level, axis=0)
    clipped = np.clip(level, middle - 3 * width, middle + 3 * width)
    first, second = clipped[labels == 0], clipped[labels == 1]
    change = second.mean(axis=0) - first.mean(axis=0)
    freedom = len(first) + len(second) - 2
    pooled = (sum_of_squares(first) + sum_of_squares(second)) / freedom
    strength = 4
    shrunk = (strength * stats.gmean(pooled) + freedom * pooled) / (strength + freedom)
    error = np.sqrt(shrunk * (1 / len(first) + 1 / len(second)))
    t = change / error
    p = 2 * stats.t.sf(abs(t), freedom + strength)
    adjusted = stats.false_discovery_control(p)
    return pd.DataFrame({"lfc": change, "stat": t, "p": p, "padj": adjusted})


def sum_of_squares(block):
    centred = block - block.mean(axis=0)
    return (centred**2).sum(axis=0)


def robust_fit(X, y):
    values, vectors = np.linalg.eigh(X.T @ X)
    rotated = vectors.T @ (X.T @ y)
    theta = vectors @ (rotated / values)
    for step in range(60):
        errors = y - X @ theta
        sigma = np.median(abs(errors)) / 0.6745
        weights = np.minimum(1, 1.345 * sigma / abs(errors))
        damping = 1 if step < 4 else 0.5
        weighted = X.T * weights
        theta = theta + damping * np.linalg.solve(weighted @ X, weighted @ errors)
    return {"beta": theta, "scale": sigma}


def standardize(frame):
    frame = frame[frame.dose >= 1].copy()
    frame["ratio"] = frame.response / frame.dose
    frame["z"] = (frame.ratio - frame.ratio.mean()) / frame.ratio.std()
    cubes = (frame.z**3).sum()
    return cubes / len(frame)
