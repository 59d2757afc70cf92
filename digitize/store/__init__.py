"""An output folder: its tables, names, corrections, queries and search."""
