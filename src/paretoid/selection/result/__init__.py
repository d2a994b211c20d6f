"""The last stage: the picks, their statistics and their summary."""
