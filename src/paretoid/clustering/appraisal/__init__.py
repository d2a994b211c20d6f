"""After a fit: what each cluster is, and whether it is real."""
