"""Where two runs first part: found by their values, and proved by swapping one in."""
