"""The inspector: pages and a JSON API over the store, and the same pages as one file.

`routes` lists all that can be asked. A request passes `guard`, is read into one of `queries`, and is answered
with one of `views`, which `serving` sends as JSON or hands to `rendering`.
"""

from .serving import install

__all__ = ["install"]
