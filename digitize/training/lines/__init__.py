"""Renders lines of print and handwriting, and trains `hog-line` on them."""
