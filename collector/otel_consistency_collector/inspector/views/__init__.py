"""What each page shows, and how that is read from the store. A view is also the API's answer.

Times are Unix seconds, and ratios run from 0 to 1. What is not known is None, never 0.
"""
