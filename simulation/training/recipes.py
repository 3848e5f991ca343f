"""Which code made a render, a checkpoint or a model."""

import ast
import hashlib
import subprocess
from collections.abc import Iterable
from pathlib import Path

from depth_recognition.models.files import SHIPPED

ROOT = Path(__file__).parents[2]
# What is rendered through the body tracker changes with its weights too.
_WEIGHTS = {
    "depth_recognition.bodies.estimation": ("person_detector.npz", "joint_regressor.npz"),
}


def fingerprint(modules: Iterable[str], inputs: Iterable[Path] = ()) -> str:
    """It changes with the inputs, the modules, and all of the project that those import."""
    files, waiting = set(inputs), list(modules)
    while waiting:
        module = waiting.pop()
        path = ROOT / f"{module.replace('.', '/')}.py"
        if path.is_file() and path not in files:
            files |= {path, *(SHIPPED / name for name in _WEIGHTS.get(module, ()))}
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.ImportFrom):
                    waiting += [f"{node.module}", *(f"{node.module}.{a.name}" for a in node.names)]
    digests = sorted(hashlib.sha256(path.read_bytes()).digest() for path in files)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:12]


def commit() -> str:
    """With "-dirty" if any tracked file differs from it, and empty outside a git checkout."""
    line = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    return subprocess.run(line, cwd=ROOT, capture_output=True, text=True).stdout.strip()
