"""The whole flow on one machine, against a simulated provider."""
