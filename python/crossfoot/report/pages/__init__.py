"""Self-contained HTML pages. Only importing these loads Jinja2 and matplotlib."""
