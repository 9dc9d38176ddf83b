"""Tables as people save them, read exactly."""
