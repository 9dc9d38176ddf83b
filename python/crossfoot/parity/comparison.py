"""The result of comparing two outcomes."""
