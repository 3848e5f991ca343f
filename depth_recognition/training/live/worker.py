"""Training in a process of its own, so that frames keep flowing and its memory is given back."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import Any

from depth_recognition.errors import InputError

_NICENESS = 5


class Worker:
    """Calls run in order. The process ends when it is closed, or when its parent does."""

    def __init__(self) -> None:
        line = [sys.executable, "-m", __name__]
        paths = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        self._process = subprocess.Popen(
            line,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | paths,
            start_new_session=True,  # out of the reach of Ctrl-C, which its parent handles
        )
        self._calls: SimpleQueue[tuple[Future, str, tuple] | None] = SimpleQueue()
        Thread(target=self._converse, daemon=True).start()  # it must not hold up Ctrl-C

    def call(self, name: str, *arguments: Any) -> Future:
        """`Learner` makes one, and later calls go to its methods. `remove` needs none."""
        future: Future = Future()
        self._calls.put((future, name, arguments))
        return future

    def close(self) -> None:
        self._process.kill()
        self._calls.put(None)

    def _converse(self) -> None:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        for future, name, arguments in iter(self._calls.get, None):
            try:
                pickle.dump((name, arguments), requests, pickle.HIGHEST_PROTOCOL)
                requests.flush()
                problem, answer = pickle.load(replies)
            except (OSError, EOFError):
                problem = "the training process ended; see the node's log, and the free memory"
            future.set_exception(InputError(problem)) if problem else future.set_result(answer)
        self._process.communicate()


def _serve() -> None:
    import cv2

    from depth_recognition.training.live import learner

    cv2.setNumThreads(1)
    target: Any = learner
    while True:
        name, arguments = pickle.load(sys.stdin.buffer)
        try:
            reply = "", getattr(target, name)(*arguments)
        except (InputError, OSError) as error:
            reply = str(error), None
        if isinstance(reply[1], learner.Learner):
            target, reply = reply[1], ("", None)
        os.write(sys.stdout.fileno(), pickle.dumps(reply))


if __name__ == "__main__":
    os.nice(_NICENESS)
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt, pickle.UnpicklingError):
        _serve()
