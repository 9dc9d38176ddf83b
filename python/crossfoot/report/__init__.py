"""Results in; terminal text, JSON, HTML or CSV out."""
