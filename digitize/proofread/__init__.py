"""Checking results against their scans, in a browser."""
