"""Keeps the C allocator from holding memory that the service has freed."""

import ctypes
import os
import platform

_M_ARENA_MAX = -8
_M_MMAP_THRESHOLD = -3


def tune() -> None:
    """Call it before any thread starts. It leaves alone another allocator, and a user's own settings."""
    if platform.libc_ver()[0] != "glibc" or any(name.startswith("MALLOC_") for name in os.environ):
        return
    mallopt = ctypes.CDLL(None).mallopt
    # Each thread would keep a heap as large as its largest batch. Only one runs Python at a time anyway.
    mallopt(_M_ARENA_MAX, 1)
    # By default this rises to the largest block freed, and later ones then leave holes in the heap.
    mallopt(_M_MMAP_THRESHOLD, 2**18)
