"""What runs in the process that holds a learner's code. It never sees an expected answer.

Both languages answer the same three calls: `load`, `trace` and `run`.
"""
