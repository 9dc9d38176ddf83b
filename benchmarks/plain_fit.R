# The baseline for `crossfoot fit` in R: REFERENCE TABLE ALPHA ITERATIONS.
arguments <- commandArgs(trailingOnly = TRUE)
source(arguments[1])
table <- as.matrix(read.csv(arguments[2]))
features <- table[, -ncol(table)]
y <- table[, ncol(table)]
scaled <- add_intercept(scale(features))
start <- numeric(ncol(scaled))
print(cost(scaled, y, start))
print(gradient_descent(scaled, y, start, as.numeric(arguments[3]), as.numeric(arguments[4]))$theta)
X <- add_intercept(features)
print(normal_equation(X, y))
print(least_squares(X, y))
