"""From the image of a line to its words."""
