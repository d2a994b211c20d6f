"""Models of a sample that both propose and judge partitions: graphs, trees and mixtures."""
