"""Find a learner's functions, call them in a confined process, and reach a verdict."""
