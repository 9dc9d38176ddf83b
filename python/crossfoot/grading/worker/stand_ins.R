# What a script reaches for and does not get: plots, prompts, pauses, absent packages, its files.

quiet_names <- c(
  "plot", "lines", "points", "abline", "legend", "persp", "contour", "par", "title", "text", "hist",
  "grid", "matplot", "curve", "dev.new", "dev.off", "png", "pdf", "x11", "windows", "quartz",
  "Sys.sleep", "setwd", "source", "install.packages", "flush.console", "cat", "message", "rm",
  "View"
)

make_stand_ins <- function() {
  stand_ins <- new.env(parent = globalenv())
  for (name in quiet_names) stand_ins[[name]] <- function(...) invisible(NULL)
  stand_ins$library <- stand_ins$require <- function(...) invisible(TRUE)
  stand_ins$print <- function(x, ...) invisible(x)
  stand_ins$readline <- function(...) ""
  stand_ins$ginv <- MASS::ginv
  for (name in c("read.csv", "read.table", "read.delim", "scan")) {
    stand_ins[[name]] <- reading(get(name))
  }
  # What an absent package returns goes through ggplot's + and the like unharmed.
  stand_ins$Ops.absent <- function(e1, e2) structure(list(), class = "absent")
  stand_ins
}

reading <- function(read) {
  force(read)
  function(file, ...) if (missing(file)) read(...) else read(data_file(file), ...)
}

# The solution's own file of that name, or else the course's table that the name suggests.
data_file <- function(file) {
  if (!is.character(file)) {
    return(file)
  }
  name <- sub(".*[\\\\/]", "", file)
  if (!file.exists(file.path("data", name))) {
    name <- if (grepl("2|hous", name, ignore.case = TRUE)) "ex1data2.txt" else "ex1data1.txt"
  }
  file.path("data", name)
}

# Functions that nothing defines are taken from the packages that the solution names, on first use.
attach_packages <- function() {
  calls <- unlist(lapply(solution$files, function(file) lapply(file$script, calls_in)))
  loads <- Filter(function(x) is_call_to(x, c("library", "require")) && length(x) > 1, calls)
  packages <- unique(vapply(loads, function(call) as.character(call[[2]])[1], ""))
  if (length(packages) == 0) {
    return()
  }
  heads <- unique(as.character(Filter(is.name, lapply(calls, `[[`, 1))))
  for (name in heads) {
    if (!exists(name, solution$files[[1]]$home)) solution$shared[[name]] <- deferred(name, packages)
  }
}

deferred <- function(name, packages) {
  force(name)
  function(...) {
    installed <- packages[vapply(packages, function(p) nzchar(system.file(package = p)), TRUE)]
    for (package in installed) {
      if (name %in% getNamespaceExports(package)) {
        call <- sys.call()
        call[[1]] <- getExportedValue(package, name)
        return(eval.parent(call))
      }
    }
    absent <- setdiff(packages, installed)
    if (length(absent) == 0) stop(sprintf("could not find function \"%s\"", name), call. = FALSE)
    solution$absent <- sprintf(
      "%s() may come from a package that is not installed (%s): see [tool.crossfoot] packages",
      name, toString(absent)
    )
    structure(list(), class = "absent")
  }
}
