"""Train the line detector, on pieces of made-up and real pages."""
