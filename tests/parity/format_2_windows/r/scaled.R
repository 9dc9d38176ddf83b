source("helper.R")
scaled <- function(x, name) {
  offsets <- lapply(list.files("data", full.names = TRUE), scan, quiet = TRUE)
  c(two * x + sum(unlist(offsets)), nchar(name))
}
