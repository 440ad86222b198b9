"""Figures out.

`reliability` turns a report into gauges. A `snapshot` holds those and the counters, for `prometheus` to serve
and `results` to send over OTLP. `rows` are runs and steps, for a file.
"""
