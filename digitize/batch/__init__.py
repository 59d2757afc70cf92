"""A run: its plan, its workers that can be killed, and its summary."""
