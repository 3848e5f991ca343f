"""numba, imported only by a process that runs a kernel: it costs 55 MB and half a second."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any


class _Kernel:
    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        self._function, self._options = function, options
        self._compiled: Any = None

    def __call__(self, *arguments: Any) -> Any:
        if self._compiled is None:
            njit = _import_numba().njit
            # The whole module's, since its kernels may call one another.
            module = self._function.__globals__
            for name, one in list(module.items()):
                if isinstance(one, _Kernel):
                    one._compiled = one._compiled or njit(cache=True, **one._options)(one._function)
                    module[name] = one._compiled
        return self._compiled(*arguments)


def _import_numba() -> Any:
    """Hiding `coverage`: numba would load it, and some versions fail on Ubuntu 24.04's."""
    hidden = sys.modules.setdefault("coverage", None) is None  # type: ignore[arg-type]
    try:
        import numba
    finally:
        if hidden:
            sys.modules.pop("coverage", None)
    return numba


def kernel(**options: Any) -> Callable[[Callable], Any]:
    """As `numba.njit`, and cached on disk."""
    return lambda function: _Kernel(function, options)
