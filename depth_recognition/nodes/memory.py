"""Keeping a node's memory small, and steady from frame to frame."""

import ctypes
import gc
import sys

NUMBA_BLAS = "scipy.linalg.cython_blas"
MESSAGE_GENERATOR = "rosidl_generator_py.generate_py_impl"
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # glibc's numbers for these options
_KEPT_FREE, _LARGEST_REUSED = 16 << 20, 8 << 20


def do_without(module: str) -> None:
    """Refuse an import that a library only tries, and that costs a process about 10 MB."""
    sys.modules.setdefault(module, None)  # type: ignore[arg-type]


def settle_memory() -> None:
    """Call once everything is loaded."""
    gc.collect()
    gc.freeze()  # or a full collection would walk the libraries' objects, and cost a frame
    libc = ctypes.CDLL(None)
    if hasattr(libc, "malloc_trim"):
        libc.malloc_trim(0)  # glibc keeps what loading freed,
        # but may give back each frame's buffers, and then fault them in again for the next.
        libc.mallopt(_TRIM_THRESHOLD, _KEPT_FREE)
        libc.mallopt(_MMAP_THRESHOLD, _LARGEST_REUSED)
