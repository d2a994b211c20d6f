"""The kinds of data, their coordinates, and the sample that a search sees."""
