"""An unbounded archive that an optimiser's loop feeds."""
