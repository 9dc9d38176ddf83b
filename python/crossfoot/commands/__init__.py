"""One module for each subcommand, with `configure(parser)` and `run(options) -> bool`.

`run` returns whether all is well. Modules import their machinery inside `run`, so that one command
does not pay for the others.
"""
