"""`analyze --html`: an analysis as the inspector's `views`, and their `pages` in one file."""
