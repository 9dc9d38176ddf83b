"""The exercise on a table of the user's own."""
