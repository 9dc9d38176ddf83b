# The originals of the functions in port.py.

differential <- function(counts, group) {
  keep <- rowSums(counts > 0) >= 2
  counts <- counts[keep, , drop = FALSE]
  lib <- colSums(counts)
  prop <- sweep(counts, 2, lib, "/")
  uq <- apply(prop, 2, quantile, probs = 0.75)
  ref <- which.min(abs(uq - mean(uq)))
  fac <- numeric(ncol(counts))
  for (j in seq_along(fac)) {
    ok <- prop[, j] > 0 & prop[, ref] > 0
    m <- log2(prop[ok, j] / prop[ok, ref])
    fac[j] <- 2^mean(m, trim = 0.2)
  }
  fac <- fac / exp(mean(log(fac)))
  logcpm <- log2(sweep(counts + 0.5, 2, lib * fac + 1, "/") * 1e6)
  centre <- apply(logcpm, 1, median)
  spread <- apply(logcpm, 1, mad)
  wins <- pmax(pmin(logcpm, centre + 3 * spread), centre - 3 * spread)
  a <- wins[, group == 0, drop = FALSE]
  b <- wins[, group == 1, drop = FALSE]
  lfc <- rowMeans(b) - rowMeans(a)
  df <- ncol(a) + ncol(b) - 2
  s2 <- (squares(a) + squares(b)) / df
  prior_df <- 4
  post <- (prior_df * exp(mean(log(s2))) + df * s2) / (prior_df + df)
  stat <- lfc / sqrt(post * (1 / ncol(a) + 1 / ncol(b)))
  p <- 2 * pt(-abs(stat), df + prior_df)
  padj <- p.adjust(p, "BH")
  data.frame(lfc = lfc, stat = stat, p = p, padj = padj)
}

squares <- function(values) {
  deviations <- values - rowMeans(values)
  rowSums(deviations^2)
}

robust_fit <- function(X, y) {
  axes <- eigen(crossprod(X))
  beta <- drop(axes$vectors %*% (crossprod(axes$vectors, crossprod(X, y)) / axes$values))
  for (i in 1:60) {
    residuals <- drop(y - X %*% beta)
    scale <- median(abs(residuals)) / 0.6745
    w <- pmin(1, 1.345 * scale / abs(residuals))
    rate <- if (i < 5) 1 else 0.5
    beta <- beta + rate * drop(solve(crossprod(X, w * X), crossprod(X, w * residuals)))
  }
  list(beta = beta, scale = scale)
}

standardize <- function(d) {
  d <- d[d$dose >= 1, ]
  d$ratio <- d$response / d$dose
  d$z <- (d$ratio - mean(d$ratio)) / sd(d$ratio)
  total <- sum(d$z^3)
  total / nrow(d)
}
