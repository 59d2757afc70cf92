"""From a scan to a page. `engine.py` shows the stages in order."""
