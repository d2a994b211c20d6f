"""From a fitted model to the labels of new rows. Nothing here imports a search or scikit-learn."""
