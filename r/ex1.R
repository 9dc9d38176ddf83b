# Exercise 1, linear regression, in R. It matches exercises/ex1/regression.py function for
# function. Run it with Rscript to print the exercise's results.

# The design matrix: a column of ones, then the features.
add_intercept <- function(features) {
  cbind(1, features, deparse.level = 0)
}

predict_linear <- function(X, theta) {
  drop(X %*% theta)
}

# Half the mean squared error. nrow(), because length() of a matrix counts its cells.
cost <- function(X, y, theta) {
  residuals <- X %*% theta - y
  sum(residuals^2) / (2 * nrow(X))
}

# The cost of each line, with a row for each intercept and a column for each slope.
cost_grid <- function(X, y, intercepts, slopes) {
  outer(intercepts, slopes, Vectorize(function(a, b) cost(X, y, c(a, b))))
}

# Batch gradient descent, with the cost after each step.
gradient_descent <- function(X, y, theta, alpha, iterations) {
  history <- numeric(iterations)
  for (step in seq_len(iterations)) {
    gradient <- drop(crossprod(X, X %*% theta - y)) / nrow(X)
    theta <- theta - alpha * gradient
    history[step] <- cost(X, y, theta)
  }
  list(theta = theta, history = history)
}

# Give each column mean 0 and standard deviation 1. scale() divides by m - 1, so ddof = 0
# converts its figure to the population's.
normalize <- function(features, ddof = 1) {
  m <- nrow(features)
  sds <- attr(scale(features), "scaled:scale") * sqrt((m - 1) / (m - ddof))
  values <- scale(features, scale = sds)
  list(values = values, means = attr(values, "scaled:center"), sds = sds)
}

# Descend on normalized features, and predict for queries that are normalized the same way.
predict_by_descent <- function(features, y, queries, alpha, iterations, ddof = 1) {
  scaled <- normalize(features, ddof)
  X <- add_intercept(scaled$values)
  descent <- gradient_descent(X, y, numeric(ncol(X)), alpha, iterations)
  queries <- scale(queries, center = scaled$means, scale = scaled$sds)
  c(descent, list(predictions = predict_linear(add_intercept(queries), descent$theta)))
}

# The textbook formula, for independent columns. ginv()'s default tol would drop a real direction
# of the housing table.
normal_equation <- function(X, y) {
  drop(MASS::ginv(t(X) %*% X, tol = 0) %*% t(X) %*% y)
}

# The same fit by QR, which does not square the condition number. A dependent column gets NA.
least_squares <- function(X, y) {
  unname(stats::lm.fit(X, y)$coefficients)
}

main <- function(fixtures) {
  read_table <- function(name) unname(as.matrix(read.csv(file.path(fixtures, name), FALSE)))
  show <- function(label, values) {
    cat(sprintf("%-52s %s\n", label, paste(sprintf("%.12g", values), collapse = "  ")))
  }

  profit <- read_table("ex1data1.txt")
  X <- add_intercept(profit[, 1])
  y <- profit[, 2]
  theta <- gradient_descent(X, y, c(0, 0), 0.01, 1500)$theta
  show("profit: cost at theta = 0", cost(X, y, c(0, 0)))
  show("profit: cost at theta = (-1, 2)", cost(X, y, c(-1, 2)))
  show("profit: theta after 1500 steps at alpha 0.01", theta)
  dollars <- predict_linear(add_intercept(c(3.5, 7)), theta) * 10000
  show("profit: dollars for 35,000 and 70,000 people", dollars)

  housing <- read_table("ex1data2.txt")
  features <- housing[, 1:2]
  y <- housing[, 3]
  house <- matrix(c(1650, 3), nrow = 1)
  price <- function(...) predict_by_descent(features, y, house, ...)$predictions
  show("housing: means", normalize(features)$means)
  show("housing: sample standard deviations", normalize(features)$sds)
  for (alpha in c(0.01, 0.03, 0.1, 0.3)) {
    show(paste("price after 400 steps at alpha", alpha), price(alpha, 400))
  }
  show("price after 50 steps at alpha 0.15", price(0.15, 50))
  show("price after 50 steps at alpha 0.15, population sd", price(0.15, 50, ddof = 0))
  theta <- normal_equation(add_intercept(features), y)
  show("price by the normal equation", predict_linear(add_intercept(house), theta))
}

# Under Rscript, and not when sourced. Rscript writes a space in the script's path as ~+~.
if (sys.nframe() == 0) {
  script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])
  main(file.path(dirname(gsub("~+~", " ", script, fixed = TRUE)), "..", "fixtures"))
}
