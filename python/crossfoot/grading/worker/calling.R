# Call one of the learner's functions, and turn whatever it gives into plain arrays.

run <- function(index, inputs, muted) {
  fn <- solution$functions[[index + 1]]
  activate(fn)
  values <- lapply(inputs, build, index)
  names(values) <- vapply(inputs, `[[`, "", "name")
  outer <- vapply(inputs, `[[`, TRUE, "outer")
  watched <- names(values)[outer & vapply(inputs, `[[`, TRUE, "watched")]
  silent <- lapply(muted, function(i) function(...) 1)
  names(silent) <- vapply(solution$functions[muted + 1], `[[`, "", "name")
  restore <- set_everywhere(c(values[outer], silent))
  on.exit(restore())
  solution$absent <- solution$place <- NULL
  reply <- tryCatch(
    withCallingHandlers(
      list(
        parts = as_parts(do.call(fn$value, values[!outer])),
        changed = as_parts(mget(watched, environment(fn$value)))
      ),
      warning = function(condition) tryInvokeRestart("muffleWarning"),
      error = function(condition) solution$place <- innermost_line()
    ),
    error = function(condition) {
      c(list(error = substr(conditionMessage(condition), 1, 300)), solution$place)
    }
  )
  helped <- lapply(solution$absent, function(advice) {
    list(kind = "absent", advice = advice, source = fn$source - 1, line = fn$lines[1])
  })
  c(reply, list(helped = helped))
}

# Where a file defines a name twice, restore the definitions that went with this one.
activate <- function(chosen) {
  file <- solution$files[[chosen$source]]
  for (fn in file$functions) {
    if (fn$name == chosen$name && fn$position > chosen$position) break
    file$home[[fn$name]] <- fn$value
  }
}

# Sets globals in every file, and returns the function that undoes it.
set_everywhere <- function(values) {
  homes <- lapply(solution$files, `[[`, "home")
  names <- as.character(names(values))
  before <- lapply(homes, function(home) mget(intersect(names, names(home)), home))
  for (home in homes) list2env(values, home)
  function() {
    for (i in seq_along(homes)) {
      rm(list = intersect(names, names(homes[[i]])), envir = homes[[i]])
      list2env(before[[i]], homes[[i]])
    }
  }
}

build <- function(item, index) {
  if (item$container == "shown") {
    return(solution$shown[[as.character(index)]][[item$name]])
  }
  if (item$container == "function") {
    return(solution$functions[[item$values + 1]]$value)
  }
  if (length(item$shape) < 2) {
    return(item$values)
  }
  values <- matrix(item$values, item$shape[1], item$shape[2], byrow = TRUE)
  if (length(item$columns) == ncol(values)) colnames(values) <- item$columns
  if (item$container == "frame") as.data.frame(values) else values
}

as_parts <- function(result) {
  parts <- head(arrays_in(result, 0), 50)
  if (sum(lengths(parts)) > 3e5) stop("it returned more than 300,000 numbers", call. = FALSE)
  parts
}

arrays_in <- function(value, depth) {
  if (inherits(value, "lm")) value <- value$coefficients
  if (is.data.frame(value)) value <- as.matrix(Filter(is.numeric, value))
  if (is.numeric(value)) {
    return(list(drop(structure(as.double(value), dim = dim(value)))))
  }
  if (!is.list(value) || depth > 2) {
    return(list())
  }
  items <- lapply(unname(value), arrays_in, depth + 1)
  rows <- lapply(items, unlist)
  # An unnamed run of like things is one array, such as a history.
  if (is.null(names(value)) && length(rows) > 3 && all(lengths(rows) == max(1, lengths(rows)))) {
    return(list(drop(do.call(rbind, rows))))
  }
  c(list(), unlist(items, recursive = FALSE))
}

innermost_line <- function() {
  for (call in rev(sys.calls())) {
    span <- attr(call, "srcref")
    file <- if (!is.null(span)) attr(span, "srcfile")$filename
    if (isTRUE(grepl("^[0-9]+$", file))) {
      return(list(source = as.double(file) - 1, line = span[1]))
    }
  }
}
