"""Pair: compare a Python function with an R function."""
