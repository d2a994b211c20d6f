"""The distances, each of which proposes partitions and scores those of the others."""
