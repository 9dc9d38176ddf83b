# A learner's whole solution to exercise 1, for whole_scripts.py.

compute_cost <- function(X, y, theta) sum((X %*% theta - y)^2) / (2 * nrow(X))

gradient_descent <- function(X, y, theta, alpha, iterations) {
  history <- numeric(iterations)
  for (i in seq_len(iterations)) {
    theta <- theta - alpha / length(y) * t(X) %*% (X %*% theta - y)
    history[i] <- compute_cost(X, y, theta)
  }
  list(theta = theta, history = history)
}

feature_normalize <- function(X) {
  mu <- colMeans(X)
  sigma <- apply(X, 2, sd)
  list(X = scale(X, mu, sigma), mu = mu, sigma = sigma)
}

normal_equation <- function(X, y) solve(t(X) %*% X, t(X) %*% y)

data <- read.csv("ex1data1.txt", header = FALSE)
X <- cbind(1, data$V1)
y <- data$V2
print(compute_cost(X, y, c(0, 0)))
theta <- gradient_descent(X, y, c(0, 0), 0.01, 1500)$theta
plot(data)
abline(theta[1], theta[2])
cat(c(1, 3.5) %*% theta * 10000, c(1, 7) %*% theta * 10000, "\n")

data <- as.matrix(read.csv("ex1data2.txt", header = FALSE))
scaled <- feature_normalize(data[, 1:2])
mu <- scaled$mu
sigma <- scaled$sigma
y <- data[, 3]
fit <- gradient_descent(cbind(1, scaled$X), y, c(0, 0, 0), 0.1, 400)
plot(fit$history)
print(c(1, (c(1650, 3) - mu) / sigma) %*% fit$theta)
theta <- normal_equation(cbind(1, data[, 1:2]), y)
print(c(1, 1650, 3) %*% theta)
