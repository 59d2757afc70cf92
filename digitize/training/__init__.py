"""Builds and measures every model."""
