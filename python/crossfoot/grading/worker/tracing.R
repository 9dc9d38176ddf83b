# See how the script calls its functions, running only the statements that those calls need.
# It mirrors python_tracing.py.

most_calls <- 5
tracer <- new.env()

trace <- function(indices, descents) {
  tracer$calls <- list()
  tracer$finished <- FALSE
  on.exit(tracer$finished <- TRUE)
  tracer$deadline <- Sys.time() + 3
  solution$shown <- list()
  watched <- vapply(solution$functions[indices + 1], `[[`, "", "name")
  current <- lapply(seq_along(solution$functions) - 1, function(index) {
    fn <- solution$functions[[index + 1]]
    if (!index %in% indices) {
      return(fn$value)
    }
    recorder(fn, index, index %in% descents, any(setdiff(reached(fn$name), fn$name) %in% watched))
  })
  names <- unique(vapply(solution$functions, `[[`, "", "name"))
  for (file in solution$files) {
    for (name in names) file$home[[name]] <- current[[resolve(name, file)]]
  }
  for (file in solution$files) run_slice(file, slice(file, watched), current)
  for (file in solution$files) link_file(file, names)
  tracer$calls
}

recorder <- function(fn, index, is_descent, calls_a_cost) {
  force(calls_a_cost)
  function(...) {
    if (tracer$finished) {
      return(fn$value(...))
    }
    given <- as.list(match.call(fn$value, as.call(c(quote(f), lapply(list(...), enquote)))))[-1]
    note_call(fn, index, lapply(given, eval))
    tracer$count <- tracer$count + 1
    enough <- tracer$in_descent || tracer$count > most_calls || (is_descent && !calls_a_cost)
    # A restart passes through the learner's own try().
    if (enough) invokeRestart("seen_enough")
    tracer$in_descent <- is_descent
    fn$value(...)
  }
}

note_call <- function(fn, index, given) {
  if (sum(vapply(tracer$calls, function(call) call$`function` == index, TRUE)) >= most_calls) {
    return()
  }
  if (is.null(solution$shown[[as.character(index)]])) solution$shown[[as.character(index)]] <- given
  globals <- setdiff(reads_of(fn$name), names(given))
  values <- c(given, mget(intersect(globals, names(tracer$home)), tracer$home))
  tracer$calls <- c(tracer$calls, list(list(`function` = index, values = lapply(values, describe))))
}

run_slice <- function(file, needed, current) {
  tracer$home <- file$home
  for (i in seq_along(file$script)) {
    statement <- file$script[[i]]
    if (is_definition(statement)) {
      at <- Position(function(fn) fn$source == file$index && fn$position == i, solution$functions)
      file$home[[as.character(statement[[2]])]] <- current[[at]]
    } else if (needed[i] && Sys.time() < tracer$deadline && !attempt(statement, file$home)) {
      # What it should have set is unknown now, and the old value would mislead.
      rm(list = intersect(assigned_by(statement), names(file$home)), envir = file$home)
    } else if (needed[i]) {
      # source() makes one file's variables every file's.
      set <- intersect(assigned_by(statement), names(file$home))
      list2env(mget(set, file$home), solution$shared)
    }
  }
}

attempt <- function(statement, home) {
  tracer$in_descent <- FALSE
  tracer$count <- 0
  on.exit(setTimeLimit())
  withRestarts(
    tryCatch(
      {
        setTimeLimit(elapsed = 1)
        suppressWarnings(eval(statement, home))
        TRUE
      },
      error = function(condition) FALSE
    ),
    seen_enough = function() FALSE
  )
}

# The statements that lead to a watched function, or set what one of them reads.
slice <- function(file, watched) {
  wanted <- reads_of(watched)
  needed <- logical(length(file$script))
  for (i in rev(seq_along(file$script))) {
    statement <- file$script[[i]]
    if (is_definition(statement)) next
    names <- all.names(statement)
    if (any(reached(names) %in% watched) || any(assigned_by(statement) %in% wanted)) {
      needed[i] <- TRUE
      wanted <- union(wanted, c(names, reads_of(names)))
    }
  }
  needed
}

functions_named <- function(names) Filter(function(fn) fn$name %in% names, solution$functions)

reached <- function(names) {
  found <- functions_named(names)
  more <- functions_named(c(names, unlist(lapply(found, function(fn) all.names(body(fn$value))))))
  more_names <- unique(vapply(more, `[[`, "", "name"))
  if (length(more) == length(found)) more_names else reached(more_names)
}

reads_of <- function(names) {
  unique(unlist(lapply(functions_named(reached(names)), `[[`, "reads")))
}

describe <- function(value) {
  numbers <- if (is.data.frame(value)) as.matrix(value) else value
  if (!is.numeric(numbers)) {
    return(list(container = "other"))
  }
  all_ones <- function(cells) isTRUE(all(cells == 1))
  table <- is.matrix(numbers) && length(numbers) > 0
  scalar <- length(numbers) == 1 && !table
  list(
    container = if (is.data.frame(value)) "frame" else if (scalar) "scalar" else "array",
    shape = if (table) dim(numbers) else if (scalar) numeric() else length(numbers),
    integer = FALSE,
    number = if (length(numbers) == 1) as.double(numbers) else NaN,
    ones_first = table && (all_ones(numbers[, 1]) || all_ones(numbers[1, ])),
    ones_last = table && all_ones(numbers[, ncol(numbers)]),
    columns = as.character(colnames(numbers))
  )
}
