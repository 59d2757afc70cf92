"""Reading order, tables and regions."""
