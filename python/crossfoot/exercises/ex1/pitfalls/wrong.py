"""The Python side of the pitfalls. Every function here is wrong on purpose, in one way."""

import numpy as np

from crossfoot.exercises.ex1.regression import (
    Descent,
    Forecast,
    Matrix,
    Scaled,
    Vector,
    add_intercept,
    cost,
    gradient_descent,
)


def broadcast_residuals(X: Matrix, y: Vector, theta: Vector) -> float:
    residuals = X @ theta - y.reshape(-1, 1)
    return float(np.sum(residuals**2)) / (2 * len(y))


def wrong_m(X: Matrix, y: Vector, theta: Vector) -> float:
    m = X.shape[1]
    return float(np.sum((X @ theta - y) ** 2) / (2 * m))


def hard_coded_features(X: Matrix, y: Vector, theta: Vector) -> float:
    predictions = theta[0] + theta[1] * X[:, 1]
    return float(np.sum((predictions - y) ** 2)) / (2 * len(y))


def missing_square(X: Matrix, y: Vector, theta: Vector) -> np.float64:
    residuals = X @ theta - y
    return np.sum(residuals * 2) / (2 * len(y))


def skipped_row(X: Matrix, y: Vector, theta: Vector) -> float:
    m, total = len(y), 0.0
    for row in range(1, m):
        total += (X[row] @ theta - y[row]) ** 2
    return total / (2 * m)


def sequential_update(
    X: Matrix, y: Vector, theta: Vector, alpha: float, iterations: int
) -> Descent:
    theta, history = theta.copy(), np.zeros(iterations)
    for step in range(iterations):
        for j in range(len(theta)):
            theta[j] -= alpha * (X @ theta - y) @ X[:, j] / len(y)
        history[step] = cost(X, y, theta)
    return Descent(theta, history)


def integer_truncation(
    X: Matrix, y: Vector, theta: Vector, alpha: float, iterations: int
) -> Descent:
    theta = np.array([int(value) for value in theta])
    history = np.zeros(iterations)
    for step in range(iterations):
        theta[:] = theta - alpha * X.T @ (X @ theta - y) / len(y)
        history[step] = cost(X, y, theta)
    return Descent(theta, history)


def per_row_update(X: Matrix, y: Vector, theta: Vector, alpha: float, iterations: int) -> Descent:
    history = np.zeros(iterations)
    for step in range(iterations):
        for row, target in zip(X, y, strict=True):
            theta = theta - alpha * (row @ theta - target) * row / len(y)
        history[step] = cost(X, y, theta)
    return Descent(theta, history)


def hard_coded_iterations(
    X: Matrix, y: Vector, theta: Vector, alpha: float, iterations: int
) -> Descent:
    history = np.zeros(1500)
    for step in range(1500):
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
        history[step] = cost(X, y, theta)
    return Descent(theta, history)


def mixed_standard_deviations(
    features: Matrix, y: Vector, queries: Matrix, alpha: float, iterations: int, ddof: int
) -> Forecast:
    means, sds = features.mean(axis=0), np.std(features, axis=0)
    X = add_intercept((features - means) / sds)
    theta, history = gradient_descent(X, y, np.zeros(X.shape[1]), alpha, iterations)
    # As if copied from what R prints.
    r_means, r_sample_sds = means.round(6), features.std(axis=0, ddof=1).round(6)
    queries = (queries - r_means) / r_sample_sds
    return Forecast(theta, history, add_intercept(queries) @ theta)


def normalize_whole_matrix(features: Matrix, ddof: int) -> Scaled:
    means, sds = np.mean(features), np.std(features, ddof=ddof)
    return Scaled((features - means) / sds, np.asarray(means), np.asarray(sds))


def normalize_skips_column(features: Matrix, ddof: int) -> Scaled:
    values, means, sds = features.copy(), features.mean(axis=0), features.std(axis=0, ddof=ddof)
    for column in range(1, features.shape[1]):
        values[:, column] = (features[:, column] - means[column]) / sds[column]
    return Scaled(values, means, sds)
