# Samples that are wrong on purpose, in fixtures/solutions, are left out.
files <- list.files(c("r", "fixtures/templates", "python", "benchmarks", "docs", "tests", ".ci"), "[.]R$",
  full.names = TRUE, recursive = TRUE
)
lints <- unlist(lapply(files, lintr::lint), recursive = FALSE)
for (lint in lints) print(lint)
cat(length(lints), "lints in", length(files), "R files\n")
quit(status = as.integer(length(lints) > 0 || length(files) == 0))
