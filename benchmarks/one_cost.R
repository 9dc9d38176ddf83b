# The baseline of one Rscript for each call: load the reference and the table, and print one cost.
arguments <- commandArgs(trailingOnly = TRUE)
source(arguments[1])
table <- as.matrix(read.csv(arguments[2], header = FALSE))
cat(cost(add_intercept(table[, 1]), table[, 2], c(-1, 2)))
