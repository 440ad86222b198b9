"""The commands that work on files, with the code that the service runs on live traffic."""
