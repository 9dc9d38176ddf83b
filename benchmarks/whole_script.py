"""A learner's whole solution to exercise 1, for whole_scripts.py."""

import matplotlib.pyplot as plt
import numpy as np


def compute_cost(X, y, theta):
    return np.sum((X @ theta - y) ** 2) / (2 * len(y))


def gradient_descent(X, y, theta, alpha, iterations):
    history = []
    for _ in range(iterations):
        theta = theta - alpha / len(y) * X.T @ (X @ theta - y)
        history.append(compute_cost(X, y, theta))
    return theta, history


def feature_normalize(X):
    mu, sigma = X.mean(axis=0), X.std(axis=0)
    return (X - mu) / sigma, mu, sigma


def normal_equation(X, y):
    return np.linalg.solve(X.T @ X, X.T @ y)


data = np.loadtxt("ex1data1.txt", delimiter=",")
X, y = np.c_[np.ones(len(data)), data[:, 0]], data[:, 1]
print(compute_cost(X, y, np.zeros(2)))
theta, history = gradient_descent(X, y, np.zeros(2), 0.01, 1500)
plt.plot(data[:, 0], y, "x", data[:, 0], X @ theta)
print(np.dot([1, 3.5], theta) * 10000, np.dot([1, 7], theta) * 10000)

data = np.loadtxt("ex1data2.txt", delimiter=",")
scaled, mu, sigma = feature_normalize(data[:, :2])
ones, y = np.ones(len(data)), data[:, 2]
theta, history = gradient_descent(np.c_[ones, scaled], y, np.zeros(3), 0.1, 400)
plt.plot(history)
print(np.append(1, ([1650, 3] - mu) / sigma) @ theta)
theta = normal_equation(np.c_[ones, data[:, :2]], y)
print(np.dot([1, 1650, 3], theta))
