"""The first stage: from the caller's table to scaled, distinct candidates."""
