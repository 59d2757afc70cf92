"""From files to scans: the grey pixels of each page."""
