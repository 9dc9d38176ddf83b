median(c(1, 5, 2))
median(scan("../data/offsets.txt"))
