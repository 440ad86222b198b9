"""What `analyze` found (`results`), and the same as text and as JSON."""
