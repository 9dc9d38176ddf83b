"""`crossfoot diff`: two scripts or two saved tables, and where they differ."""
