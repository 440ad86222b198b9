"""The protocol: its encodings, its two transports and a sender. Nothing here knows about models."""
