"""Cluster data of any shape by searching the trade-off between several distances."""
