# The R side of the pitfalls. Every function here is wrong on purpose, in one way.
source("ex1.R")

length_counts_cells <- function(X, y, theta) {
  m <- length(X)
  sum((X %*% theta - y)^2) / (2 * m)
}

hard_coded_rows <- function(X, y, theta) {
  m <- 97
  sum((X %*% theta - y)^2) / (2 * m)
}

missing_half <- function(X, y, theta) {
  residuals <- X %*% theta - y
  sum(residuals^2) / nrow(X)
}

square_of_sum <- function(X, y, theta) {
  residuals <- X %*% theta - y
  sum(residuals)^2 / (2 * nrow(X))
}

cost_not_summed <- function(X, y, theta) {
  residuals <- X %*% theta - y
  drop(residuals^2) / (2 * nrow(X))
}

elementwise_product <- function(X, y, theta) {
  residuals <- X * theta - y
  sum(residuals^2) / (2 * nrow(X))
}

gradient_factor <- function(X, y, theta, alpha, iterations) {
  history <- numeric(iterations)
  for (step in seq_len(iterations)) {
    gradient <- drop(crossprod(X, X %*% theta - y)) / (2 * nrow(X))
    theta <- theta - alpha * gradient
    history[step] <- cost(X, y, theta)
  }
  list(theta = theta, history = history)
}

loop_runs_once <- function(X, y, theta, alpha, iterations) {
  history <- c()
  for (step in iterations) {
    theta <- theta - alpha * drop(crossprod(X, X %*% theta - y)) / nrow(X)
    history <- c(history, cost(X, y, theta))
  }
  list(theta = theta, history = history)
}

hard_coded_rate <- function(X, y, theta, alpha, iterations) {
  history <- numeric(iterations)
  for (step in seq_len(iterations)) {
    gradient <- drop(crossprod(X, X %*% theta - y)) / nrow(X)
    theta <- theta - 0.01 * gradient
    history[step] <- cost(X, y, theta)
  }
  list(theta = theta, history = history)
}

history_off_by_one <- function(X, y, theta, alpha, iterations) {
  history <- numeric(iterations + 1)
  for (step in seq_len(iterations)) {
    theta <- theta - alpha * drop(crossprod(X, X %*% theta - y)) / nrow(X)
    history[step] <- cost(X, y, theta)
  }
  list(theta = theta, history = history)
}

iterations_off_by_one <- function(X, y, theta, alpha, iterations) {
  history <- c()
  for (step in 0:iterations) {
    theta <- theta - alpha * drop(crossprod(X, X %*% theta - y)) / nrow(X)
    history <- c(history, cost(X, y, theta))
  }
  list(theta = theta, history = history)
}

unscaled_query <- function(features, y, queries, alpha, iterations, ddof) {
  X <- add_intercept(normalize(features, ddof)$values)
  fit <- gradient_descent(X, y, numeric(ncol(X)), alpha, iterations)
  predictions <- predict_linear(add_intercept(queries), fit$theta)
  c(fit, list(predictions = predictions))
}

recycled_means <- function(features, ddof) {
  means <- colMeans(features)
  sds <- apply(features, 2, sd)
  values <- (features - means) / sds
  list(values = values, means = means, sds = sds)
}

wrong_spread <- function(features, ddof) {
  means <- colMeans(features)
  sds <- apply(features, 2, var)
  list(values = scale(features, means, sds), means = means, sds = sds)
}

ginv_default_tolerance <- function(X, y) {
  drop(MASS::ginv(t(X) %*% X) %*% t(X) %*% y)
}

ginv_zero_tolerance <- function(X, y) {
  drop(MASS::ginv(t(X) %*% X, tol = 0) %*% t(X) %*% y)
}
