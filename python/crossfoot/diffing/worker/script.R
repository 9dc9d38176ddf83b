# Run an R script once, as Rscript would. python_script.py does the same for Python.

tracing <- new.env(parent = baseenv())
for (name in c("facts.R", "tracer.R", "hooks.R")) {
  sys.source(file.path(state$tracing_folder, name), tracing, keep.source = FALSE)
}
data_classes <- c("data.frame", "factor", "Date", "POSIXct", "difftime", "table", "ts")

# `sites` is what the task "options" gave, since they can be found only once packages are attached.
run_script <- function(file, arguments, wanted, task = "run",
                       changes = NULL, sites = NULL, runs = 0) {
  # Each run is a new process, in which compiling this file's functions would take the longest.
  usual_jit <- compiler::enableJIT(0)
  script <- as_function(file)
  if (!is.null(changes)) sites <- unserialize(sites)
  for (change in changes) {
    script <- with_option(script, sites[[change$site]], change$name, str2lang(change$value))
  }
  code <- body(script)
  assigned <- assignments(code)
  if (task == "trace") {
    tracing$tracer$notes_logicals <- TRUE
    code <- tracing$add_hooks(code, NULL, 0)
    tracing$allow_runs(runs)
  }
  act_as_rscript(file, as.character(unlist(arguments)))
  compiler::enableJIT(usual_jit)
  status <- withRestarts(run_statements(code), quit_script = identity)
  compiler::enableJIT(0)
  if (status != 0) stop("it quit with status ", status, call. = FALSE)
  closeAllConnections()
  state$line <- NULL

  names <- intersect(intersect(unlist(wanted), assigned$names), names(globalenv()))
  result <- list(
    variables = lapply(mget(names, globalenv()), function(value) if (is_data(value)) value),
    lines = assigned$lines[names],
    calls = assigned$calls[names],
    given = as.list(intersect(names, assigned$given))
  )
  if (task == "trace") result$notes <- tracing$take_notes()
  if (task == "options") {
    sites <- sites_in(list(fn = script))
    result$options <- list_options(sites)
    result$sites <- serialize(lapply(sites, replace, "owner", NULL), NULL)
  }
  result
}

# With the statements as its body, which is what call_sites.R looks into.
as_function <- function(file) {
  connection <- file(file, "r", encoding = "UTF-8-BOM")
  on.exit(close(connection))
  text <- readLines(connection, warn = FALSE)
  statements <- parse(text = text, srcfile = srcfilecopy(file, text), keep.source = TRUE)
  spans <- attr(statements, "srcref")
  code <- structure(as.call(c(quote(`{`), as.list(statements))), srcref = c(spans[1], spans))
  as.function(list(code), globalenv())
}

run_statements <- function(code) {
  for (at in seq_along(code)[-1]) {
    span <- attr(code, "srcref")[[at]]
    state$line <- span[1]
    # In a block with a srcref, an error has a line.
    statement <- structure(call("{", code[[at]]), srcref = list(span, span))
    result <- withVisible(eval(statement, globalenv()))
    if (result$visible) print(result$value)
  }
  0
}

act_as_rscript <- function(file, arguments) {
  whole <- c("R", "--no-echo", paste0("--file=", file), if (length(arguments)) "--args", arguments)
  replace_in_base("commandArgs", function(trailingOnly = FALSE) { # nolint: object_name_linter.
    if (trailingOnly) arguments else whole
  })
  for (name in c("quit", "q")) {
    replace_in_base(name, function(save, status = 0, ...) invokeRestart("quit_script", status))
  }
  # Scripts ask `if (sys.nframe() == 0)` to learn that they are not being sourced.
  attach(list(sys.nframe = function() {
    is_outermost <- identical(parent.frame(), globalenv()) && is.null(state$reading)
    if (is_outermost) 0L else sys.parent()
  }), name = "rscript", warn.conflicts = FALSE)
}

of_literals <- c("c", "list", "matrix", "data.frame", "rep", "seq", ":", "-", "(", "as.Date")
of_selecting <- c(
  "$", "[", "[[", "c", ":", "nrow", "ncol", "dim", "length", "names", "na.omit", "factor",
  "as.factor", "as.matrix", "as.numeric", "as.data.frame"
)

# Whether a value is read from a file, is typed in, or is a mere part of those that are `given`.
computes_nothing <- function(facts, given) {
  if (isTRUE(grepl("^f?read", facts$calls[1]))) {
    return(TRUE)
  }
  passive <- if (length(facts$reads)) of_selecting else of_literals
  all(facts$reads %in% given) && all(facts$calls %in% passive)
}

# Where each variable is last set, and by which calls. Those that only loops set are their scratch.
assignments <- function(code) {
  found <- list2env(list(names = character(), lines = list(), calls = list()))
  visit <- function(node, line, in_loop) {
    if (tracing$is_call_to(node, c("{", "if", "for", "while", "repeat"))) {
      spans <- attr(node, "srcref")
      in_loop <- in_loop || !tracing$is_call_to(node, c("{", "if"))
      for (at in seq_along(node)[-1]) {
        visit(node[[at]], if (is.list(spans)) spans[[at]][1] else line, in_loop)
      }
    } else if (tracing$is_assignment(node)) {
      name <- tracing$target_of(node[[2]])
      found$lines[[name]] <- line
      facts <- tracing$facts_of(node[[3]])
      found$calls[[name]] <- paste(facts$calls, collapse = " ")
      stays_given <- is.name(node[[2]]) || name %in% found$given
      is_given <- stays_given && computes_nothing(facts, found$given)
      found$given <- c(setdiff(found$given, name), if (is_given) name)
      if (!in_loop) found$names <- c(found$names, name)
      visit(node[[3]], line, in_loop)
    }
  }
  visit(code, 0, FALSE)
  found
}

# A fitted model or a test's result is not, since each language lays those out in its own way.
is_data <- function(value) {
  if (is.object(value)) {
    inherits(value, data_classes)
  } else if (is.list(value)) {
    all(vapply(value, is_data, NA))
  } else {
    is.null(value) || is.atomic(value)
  }
}

for (name in c("run_script", "run_statements", "redirected", "as_opened")) {
  assign(name, compiler::cmpfun(get(name)))
}
redirect_files()
register("run_script", "run_script", run_script)
