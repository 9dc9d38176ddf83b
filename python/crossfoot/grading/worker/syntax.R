# Questions about a learner's parsed R code.

is_call_to <- function(node, names) {
  is.call(node) && is.name(node[[1]]) && as.character(node[[1]]) %in% names
}

is_assignment <- function(node) is_call_to(node, c("<-", "=", "<<-"))

is_definition <- function(node) {
  is_assignment(node) && !is.call(node[[2]]) && is_call_to(node[[3]], "function")
}

# An assignment of plain literals, such as alpha <- 0.01.
is_setting <- function(node) {
  is_assignment(node) && is.name(node[[2]]) &&
    all(all.names(node[[3]]) %in% c("-", "+", "*", "/", "^", "(", "c"))
}

# The parts of a call, without the empty ones of X[, 1].
parts_of <- function(node) {
  parts <- as.list(node)
  parts[!vapply(parts, function(part) is.name(part) && !nzchar(as.character(part)), TRUE)]
}

calls_in <- function(node) {
  if (is.call(node)) c(list(node), unlist(lapply(parts_of(node), calls_in), FALSE))
}

target_of <- function(node) {
  while (is.call(node) && length(node) > 1) node <- node[[2]]
  as.character(node)[1]
}

assigned_by <- function(statement) {
  if (is_definition(statement)) {
    return(NULL)
  }
  assignments <- Filter(is_assignment, calls_in(statement))
  unique(vapply(assignments, function(node) target_of(node[[2]]), ""))
}

constants_in <- function(node) {
  found <- lapply(calls_in(node), function(call) Filter(is.numeric, parts_of(call)))
  Filter(function(number) length(number) == 1 && is.finite(number), unlist(found, FALSE))
}

# Whether it has any arithmetic beyond a template's n + 1.
computes <- function(node) {
  any(vapply(calls_in(node), function(call) {
    is_call_to(call, c("^", "%*%", "crossprod", "solve", "scale", "mean", "colMeans", "sd")) ||
      (is_call_to(call, c("-", "*", "/")) && length(call) == 3 &&
         length(all.vars(call[[2]])) > 0 && length(all.vars(call[[3]])) > 0)
  }, TRUE))
}

# The variables that are read before they are set. In R, theta <- theta - step reads a global.
free_variables <- function(fn) {
  seen <- new.env()
  seen$set <- names(formals(fn))
  seen$free <- character()
  visit <- function(node) {
    if (is.name(node)) {
      seen$free <- union(seen$free, setdiff(as.character(node), seen$set))
    } else if (is_assignment(node)) {
      visit(node[[3]])
      if (is.call(node[[2]])) visit(node[[2]])
      seen$set <- c(seen$set, target_of(node[[2]]))
    } else if (is_call_to(node, c("for", "function"))) {
      bound <- if (is.name(node[[2]])) as.character(node[[2]]) else names(node[[2]])
      seen$set <- c(seen$set, bound)
      lapply(parts_of(node)[-(1:2)], visit)
    } else if (is_call_to(node, c("$", "@"))) {
      visit(node[[2]])
    } else if (is.call(node) && !is_call_to(node, "::")) {
      lapply(parts_of(node)[-1], visit)
    }
  }
  visit(body(fn))
  seen$free
}
