"""Pages as the XML that libraries keep: hOCR, ALTO and METS."""
