"""Known mistakes: what they are, how they are recognised, and runnable examples."""
