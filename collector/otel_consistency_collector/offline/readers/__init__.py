"""Reads users' files: `runs` for `analyze`, and `outcome_table` for `passk`.

Both ask `formats` which tool wrote a record, and have that format translate it. `messages` turns a saved
message of any style into a Chat Completions message.
"""
