"""A stick person who shares no code with the simulator that the shipped actions came from."""

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation

from depth_recognition.recordings.recording import Moment
from depth_recognition.sensing.skeleton import JOINT_NAMES, Skeleton

# Where a hand goes, in metres from its shoulder: outwards, up, forwards. Each takes its seconds.
REST = (0.06, -0.58, 0.05)


def _turn(first, step):
    return [(0.2, (0.22 * np.cos(a), 0.22 * np.sin(a), 0.42)) for a in first + step * np.arange(8)]


MOVES = {
    "wave": [(0.6, (0.4, 0.2, 0.2)), *[(0.3, (x, 0.23, 0.2)) for x in (0.1, 0.4) * 3]],
    "stop": [(0.6, (0, 0.08, 0.58)), (1.2, (0, 0.08, 0.58))],
    "raise_hand": [(0.35, (0.15, 0, 0.35)), (0.35, (0.1, 0.57, 0.1)), (1.2, (0.1, 0.57, 0.1))],
    "swipe_in": [(0.5, (0.45, 0, 0.3)), (0.25, (0, 0.05, 0.5)), (0.25, (-0.38, 0, 0.3))],
    "scratch": [(0.7, (-0.1, 0.33, 0.02)), *[(0.2, (x, 0.33, 0.02)) for x in (-0.06, -0.1) * 3]],
    "circle": [(0.5, (0.22, 0, 0.42)), *_turn(0.8, 0.8)],
    "flap": [(0.4, (0.45, -0.35, 0)), (0.3, (0.58, 0.05, 0)), (0.4, (0.45, -0.35, 0))],
    "chop": [(0.6, (0.1, 0.4, 0.1)), (0.3, (0, 0.1, 0.5)), (0.25, (0, -0.3, 0.45))],
}


class Puppet:
    def __init__(self, seed=0, place=(0, -0.3, 2.5)):
        self.rng, self.place = np.random.default_rng(seed), np.array(place)
        self.size, self.slowness = self.rng.uniform(0.9, 1.1), self.rng.uniform(0.85, 1.2)
        self.times, self.hands, self.marks = [0.0, 1.0], [[REST, REST]] * 2, []

    def do(self, *moves, side="right", pause=1.5):
        for move in moves:
            start = self.times[-1]
            for seconds, place in [*MOVES[move], (0.6, REST)]:
                held = place + self.rng.normal(0, 0.008, 3)
                self.times.append(self.times[-1] + seconds * self.slowness)
                self.hands.append([held, REST] if side == "left" else [REST, held])
            self.marks.append((start, self.times[-1], move))
            self.times.append(self.times[-1] + pause)
            self.hands.append([REST, REST])
        return self

    def joints(self, stamps):
        """(T, 20, 3), facing a level camera, with a little noise."""
        hands = PchipInterpolator(self.times, self.hands)(np.minimum(stamps, self.times[-1]))
        at = {"head": (0, 0.22, 0), "neck": (0, 0.05, 0), "spine": (0, -0.25, 0)}
        at["pelvis"] = (0, -0.48, 0)
        for index, (side, out) in enumerate((("left", 1), ("right", -1))):
            hand = hands[:, index]
            length = np.linalg.norm(hand, axis=1, keepdims=True)
            bend = np.cross(np.cross(hand, (0.6, -1, -0.3)), hand)
            bend *= (
                np.sqrt(np.maximum(0.3**2 - length**2 / 4, 0))
                / np.linalg.norm(bend, axis=1)[:, None]
            )
            elbow = hand / 2 + bend
            arm = {
                "shoulder": 0 * hand,
                "elbow": elbow,
                "wrist": 0.8 * hand + 0.2 * elbow,
                "hand": hand,
            }
            at |= {
                f"{side}_{name}": (p + np.array([0.18, 0, 0])) * (out, 1, 1)
                for name, p in arm.items()
            }
            for name, up in (("hip", -0.5), ("knee", -0.92), ("ankle", -1.32), ("foot", -1.38)):
                at[f"{side}_{name}"] = (0.1 * out, up, 0)
        joints = np.stack([np.broadcast_to(at[name], hands[:, 0].shape) for name in JOINT_NAMES], 1)
        return (
            self.place + self.size * joints * (1, -1, -1) + self.rng.normal(0, 0.004, joints.shape)
        )

    def stamps(self, fps=30):
        return np.arange(0, self.times[-1], 1 / fps)

    def save(self, path, fps=15, first=0.0, sheet=False, person="a"):
        path.parent.mkdir(parents=True, exist_ok=True)
        stamps = self.stamps(fps)
        np.savez(path, stamps=first + stamps, joints=self.joints(stamps), joint_names=JOINT_NAMES)
        if sheet:
            rows = [f"{start:.2f},{end:.2f},{label},{person}" for start, end, label in self.marks]
            path.with_suffix(".csv").write_text("\n".join(["start,end,label,person", *rows]))
        return path


def moments(stamps, *people):
    """Each of `people` is (T, 20, 3); their track ids count from 1."""
    for index, stamp in enumerate(stamps.tolist()):
        yield Moment(
            stamp, None, [Skeleton(n, p[index], np.ones(20)) for n, p in enumerate(people, 1)]
        )


def from_a_moving_robot(joints, stamps):
    """Driving at 0.5 m/s and turning at up to 1 rad/s, with a camera that is pitched and shakes."""
    angles = np.column_stack(
        [0.3 + 0.015 * np.sin(30 * stamps), 0.4 * np.sin(2.5 * stamps), 0 * stamps]
    )
    ahead = np.outer(0.5 * np.sin(stamps), (0, 0, 1))[:, None]
    return (joints - ahead) @ Rotation.from_euler("xyz", angles).as_matrix().transpose(0, 2, 1)
