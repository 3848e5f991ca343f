"""numba, imported only by a process that runs a kernel: it costs 45 MB and half a second."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


class _Kernel:
    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        self._function, self._options = function, options
        self._compiled: Any = None

    def __call__(self, *arguments: Any) -> Any:
        if self._compiled is None:
            from numba import njit

            # The whole module's, since its kernels may call one another.
            module = self._function.__globals__
            for name, one in list(module.items()):
                if isinstance(one, _Kernel):
                    one._compiled = one._compiled or njit(cache=True, **one._options)(one._function)
                    module[name] = one._compiled
        return self._compiled(*arguments)


def kernel(**options: Any) -> Callable[[Callable], Any]:
    """As `numba.njit`, and cached on disk."""
    return lambda function: _Kernel(function, options)
