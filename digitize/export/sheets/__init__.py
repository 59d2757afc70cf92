"""Tables and forms as spreadsheets."""
