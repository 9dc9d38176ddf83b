"""Generate inputs, and find the smallest on which two sides differ."""
