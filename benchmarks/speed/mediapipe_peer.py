"""Times MediaPipe for benchmarks.speed.library, in an environment that has mediapipe==0.10.21.

For each line read, it prints each solution's CPU seconds a frame, and its share of finds.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import cv2
import mediapipe
import numpy as np


def read(folder: Path) -> list[np.ndarray]:
    paths = sorted(folder.glob("*.jpg"), key=lambda path: (len(path.name), path.name))
    return [np.ascontiguousarray(np.asarray(cv2.imread(str(path)))[..., ::-1]) for path in paths]


def on_canvas(crop: np.ndarray) -> np.ndarray:
    canvas = np.full((480, 640, 3), 128, np.uint8)
    top, left = (480 - crop.shape[0]) // 2, (640 - crop.shape[1]) // 2
    canvas[top : top + crop.shape[0], left : left + crop.shape[1]] = crop
    return canvas


def timed(solution: Any, frames: list[np.ndarray], field: str) -> tuple[float, float]:
    start = time.process_time()
    found = [bool(getattr(solution.process(frame), field)) for frame in frames]
    return (time.process_time() - start) / len(frames), float(np.mean(found))


def main() -> None:
    colour, solutions = Path(sys.argv[1]) / "color", mediapipe.solutions
    hands = [on_canvas(crop) for crop in read(min((colour / "asl_letters/v").iterdir()))] * 2
    jobs = {
        "MediaPipe Hands": (solutions.hands.Hands(), hands, "multi_hand_landmarks"),
        "MediaPipe Hands, told to expect one": (
            solutions.hands.Hands(max_num_hands=1),
            hands,
            "multi_hand_landmarks",
        ),
        "MediaPipe Pose": (
            solutions.pose.Pose(),
            read(colour / "scenes/two_people_realsense"),
            "pose_landmarks",
        ),
    }
    for _ in sys.stdin:
        print(json.dumps({name: timed(*job) for name, job in jobs.items()}), flush=True)


if __name__ == "__main__":
    main()
