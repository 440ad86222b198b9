"""Figures out: to Prometheus, over OTLP, and as a picture."""
