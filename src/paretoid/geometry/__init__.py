"""Distances, nearest centres, medoids, dominance and the spanning tree, on plain arrays."""
