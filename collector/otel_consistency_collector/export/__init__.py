"""Figures out.

`reliability` turns a report into gauges. A `snapshot` holds those and the counters, for `prometheus` to serve
and `results` to send over OTLP. `pass_k_chart` draws a report, and `terminal` writes figures for a person.
"""
