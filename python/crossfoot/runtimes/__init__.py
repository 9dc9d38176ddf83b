"""Installing R, running worker processes and moving values to and from them."""
