"""What the comparison knows about language: general word lists and phrases, with no domain."""
