"""A model's file: plain arrays and a description, so that loading one runs no code."""
