"""Where a page's lines, rules and pictures are."""
