"""Our own search for the lowest IGD or IGD+."""
