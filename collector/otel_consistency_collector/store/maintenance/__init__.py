"""Taking data out of the store: by age and size, idle label names, on request, and to another store."""

from .copying import copy_store
from .deletion import Selection, delete
from .label_expiry import LabelExpiry
from .retention import Retention

__all__ = ["LabelExpiry", "Retention", "Selection", "copy_store", "delete"]
