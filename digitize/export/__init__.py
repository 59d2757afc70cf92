"""Stored pages as documents in other formats."""
