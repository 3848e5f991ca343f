"""Which way a finger points."""

import numpy as np

from depth_recognition.hands.patches import PATCH
from depth_recognition.kernels import kernel
from depth_recognition.sensing.sampling import from_window

_TIP, _FINGER = 0.025, 0.05  # metres from the end of the finger
_DEPTH_TRUST = 0.5  # stray pixels lie along the line of sight


def finger_direction(
    patch: np.ndarray, palm: np.ndarray, wrist: np.ndarray, roll: float
) -> np.ndarray:
    """A unit vector in the optical frame, along whatever reaches farthest from the wrist."""
    along = from_window(0.01 * _along_finger(patch, PATCH.pixel, wrist), palm, roll) - palm
    return along / (np.sqrt(along @ along) + 1e-9)


@kernel()
def _along_finger(patch: np.ndarray, pixel: float, wrist: np.ndarray) -> np.ndarray:
    """The finger's own line is noisy and the line from the palm is biased, so it is both."""
    points, count, end, farthest = np.empty((patch.size, 3)), 0, 0, -1.0
    middle = (len(patch) - 1) / 2
    for row in range(len(patch)):
        for column in range(len(patch)):
            z = patch[row, column]
            if not np.isnan(z):
                points[count] = (column - middle) * pixel, (row - middle) * pixel, np.float64(z)
                reach = _apart(points[count], wrist)
                if reach > farthest:
                    end, farthest = count, reach
                count += 1
    sums, counts = np.zeros((2, 3)), np.full(2, 1e-9)
    for index in range(count):
        distance = _apart(points[index], points[end])
        for part in range(2):
            if distance < (_FINGER if part else _TIP):
                counts[part] += 1
                for axis in range(3):
                    sums[part, axis] += points[index, axis]
    tip = sums[0] / counts[0]
    finger = tip - sums[1] / counts[1]
    return tip / np.sqrt((tip**2).sum() + 1e-12) + finger / np.sqrt((finger**2).sum() + 1e-12)


@kernel(forceinline=True)
def _apart(a: np.ndarray, b: np.ndarray) -> float:
    return np.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (_DEPTH_TRUST * (a[2] - b[2])) ** 2)
