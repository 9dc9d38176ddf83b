two <- 2
