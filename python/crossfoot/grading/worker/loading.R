# Take a solution's definitions, and none of its script. It mirrors python_loading.py.

solution <- new.env()

# The probes are small, so compiling a function would cost more than running it.
compiler::enableJIT(0)
loadNamespace("MASS")

load <- function(sources) {
  solution$shared <- new.env(parent = make_stand_ins())
  solution$files <- lapply(seq_along(sources), function(index) read_source(sources[[index]], index))
  solution$functions <- unlist(lapply(solution$files, `[[`, "functions"), recursive = FALSE)
  names <- vapply(solution$functions, `[[`, "", "name")
  for (file in solution$files) link_file(file, names)
  attach_packages()
  variables <- unlist(lapply(solution$files, function(file) lapply(file$script, assigned_by)))
  broken <- unlist(lapply(solution$files, `[[`, "broken"), recursive = FALSE)
  list(
    functions = c(lapply(solution$functions, outline, names), broken),
    variables = as.character(setdiff(variables, names))
  )
}

read_source <- function(source, index) {
  parsed <- parse_leniently(strsplit(source$text, "\n", fixed = TRUE)[[1]], index)
  home <- new.env(parent = solution$shared)
  functions <- list()
  for (i in seq_along(parsed$script)) {
    statement <- parsed$script[[i]]
    if (is_definition(statement)) {
      functions[[length(functions) + 1]] <- list(
        name = as.character(statement[[2]]), value = eval(statement[[3]], home), source = index,
        position = i, lines = parsed$lines[[i]], reads = free_variables(eval(statement[[3]]))
      )
    } else if (is_setting(statement)) {
      try(eval(statement, home), silent = TRUE)
    }
  }
  c(parsed, list(name = source$name, index = index, home = home, functions = functions))
}

# Everything that parses, with its line numbers, and the functions that do not.
parse_leniently <- function(lines, index) {
  attempt <- function(first, last) {
    text <- c(character(first - 1), lines[first:last])
    tryCatch(
      parse(text = text, srcfile = srcfilecopy(as.character(index), text), keep.source = TRUE),
      error = conditionMessage
    )
  }
  pieces <- list()
  broken <- list()
  first <- 1
  while (first <= length(lines) && length(broken) < 50) {
    rest <- attempt(first, length(lines))
    if (is.expression(rest)) {
      pieces <- c(pieces, list(rest))
      break
    }
    # Keep the longest run of whole statements before the error, and drop the one that it is in.
    at <- suppressWarnings(as.integer(sub("(?s)^\\d+:(\\d+):.*", "\\1", rest, perl = TRUE)))
    at <- min(max(at, first, na.rm = TRUE), length(lines))
    last <- at - 1
    while (last >= first && !is.expression(good <- attempt(first, last))) last <- last - 1
    if (last >= first) pieces <- c(pieces, list(good))
    header <- "^\\s*([[:alnum:]._]+)\\s*(<-|=)\\s*function.*"
    if (grepl(header, lines[last + 1])) {
      broken[[length(broken) + 1]] <- list(
        name = sub(header, "\\1", lines[last + 1]), source = index - 1, first = last + 1, last = at,
        error = paste0("Syntax error on line ", at, ": ", sub("^[0-9: ]*([^\n]*).*", "\\1", rest))
      )
    }
    first <- last + 2
  }
  spans <- lapply(unlist(lapply(pieces, attr, "srcref"), FALSE), function(span) span[c(1, 3)])
  list(script = unlist(lapply(pieces, as.list), FALSE), lines = spans, broken = broken)
}

# A name that a file does not define comes from the file whose own name is most like its own.
link_file <- function(file, names) {
  for (name in unique(names)) file$home[[name]] <- solution$functions[[resolve(name, file)]]$value
}

resolve <- function(name, file) {
  found <- which(vapply(solution$functions, function(fn) fn$name == name, TRUE))
  sources <- vapply(solution$functions[found], `[[`, 0, "source")
  others <- vapply(solution$files[sources], `[[`, "", "name")
  ending <- function(text) sub("^[^-]*", "", basename(text))
  score <- 4 * (sources == file$index) + 2 * (dirname(others) == dirname(file$name)) +
    (ending(others) == ending(file$name))
  found[max(which(score == max(score)))]
}

outline <- function(fn, names) {
  file <- solution$files[[fn$source]]
  parameters <- setdiff(names(formals(fn$value)), "...")
  used <- unique(all.names(body(fn$value)))
  settings <- Filter(function(s) is_setting(s) && any(assigned_by(s) %in% used), file$script)
  no_default <- vapply(formals(fn$value)[parameters], function(p) identical(deparse(p), ""), TRUE)
  defaults <- as.call(c(quote(list), formals(fn$value)))
  code <- c(list(body(fn$value), defaults), settings)
  called <- setdiff(intersect(used, names), fn$name)
  list(
    name = fn$name, source = fn$source - 1, first = fn$lines[1], last = fn$lines[2], error = "",
    parameters = as.character(parameters),
    required = as.character(parameters[no_default]),
    unused = as.character(setdiff(parameters, used)),
    reads = fn$reads,
    calls = vapply(called, resolve, 0, file, USE.NAMES = FALSE) - 1,
    mentions = used,
    constants = as.double(unlist(lapply(code, constants_in))),
    computes = computes(body(fn$value))
  )
}
