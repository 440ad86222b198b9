"""Taking data out of the store: by age and size, on request, and to another store."""

from .copying import copy_store
from .deletion import Selection, delete
from .retention import Retention

__all__ = ["Retention", "Selection", "copy_store", "delete"]
