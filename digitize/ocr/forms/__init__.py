"""Filled forms: find the blanks, read what was put in them, and pair each with its label."""
