"""What an exercise is, and the two that come with crossfoot."""
