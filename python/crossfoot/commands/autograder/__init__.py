"""What goes into the zip that `crossfoot gradescope` builds."""
