"""A scan at several sizes, and its ink apart from its paper."""
