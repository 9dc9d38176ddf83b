"""Values, tolerances and differences. No I/O and no R."""
