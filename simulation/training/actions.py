"""Examples, batches and losses for the action network."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.signal import lfilter
from torch import Tensor
from torch.nn import functional

from depth_recognition.bodies.tracker import BodyTracker
from depth_recognition.gestures.gesture import ACTION
from depth_recognition.gestures.movements.body_features import BodyFeatures
from depth_recognition.gestures.movements.body_frame import COLUMNS, BodyFrame, mirrored
from depth_recognition.gestures.movements.trajectories import RATE, Trajectory, rows_at, smoothed
from depth_recognition.gestures.movements.vocabulary import COME_HERE, HELD, HISTORY
from depth_recognition.models.classifiers import unit_rows
from depth_recognition.models.files import ModelFile
from depth_recognition.sensing.skeleton import JOINT
from simulation.people import TRAINING_SEEDS, person
from simulation.sensors import Sensor
from simulation.stories import Story, driving, routine, stage
from simulation.training.fitting import Batch, Losses
from simulation.training.shards import Example
from simulation.vocabulary import ACTIONS

LABELS = list(ACTIONS)
_FRAMES, _MOST_PERFORMANCES = 360, 16
_EXACT_SHARE = 0.55
_CROP, _SAMPLES, _SAMPLES_A_LABEL = 150, 480, 16
_HELD = [LABELS.index(label) for label in HELD]
_MIRRORED = {"swipe_left": "swipe_right", "swipe_right": "swipe_left"}
_MIRRORED_LABELS = [LABELS.index(_MIRRORED.get(label, label)) for label in LABELS]
_ARM = np.array([[0.27], [0.24], [0.08]])
_JITTER = np.array([1, 1, 1, 1, *[1, 1.5, 2, 2, 1, 2, 2.5, 2.5] * 2])[:, None] * (1, 1, 1.5)


def _story(rng: np.random.Generator) -> Story:
    distance = 1 + 3.3 * rng.beta(0.6, 0.6)  # the ends of the range are hardest
    story = stage(person(int(rng.choice(TRAINING_SEEDS))), Sensor.random(rng), rng, distance)
    routine(story.actors[0], _FRAMES / RATE, meant=0.45)
    if rng.random() < 0.3:
        story = replace(story, scenery=[])
    return driving(story) if rng.random() < 0.25 else story


def _performances(story: Story) -> np.ndarray:
    rows = np.full((_MOST_PERFORMANCES, 5), np.inf)
    for row, one in zip(rows, story.actors[0].performances, strict=False):
        row[:] = one.start, one.clear, one.end, LABELS.index(one.label), one.side
    return rows


def routines(rng: np.random.Generator) -> Iterator[Example]:
    """One person's joints and confidences over time, as the body tracker reports them."""
    tracker = BodyTracker()
    for _ in range(5):
        story, joints = _story(rng).coarse(), np.full((_FRAMES, 20, 4), np.nan, np.float32)
        for row, (shot, _) in zip(joints, story.shots(RATE, rng), strict=False):
            for found in tracker.track(shot.frame):
                if math.dist(found["neck"], shot.joints[0, JOINT["neck"]]) < 0.4:
                    row[:] = np.c_[found.joints, found.confidence]
        yield {"joints": joints, "performances": _performances(story)}


def sketches(rng: np.random.Generator) -> Iterator[Example]:
    """The same with exact joints, which need no rendering. They stand for other trackers."""
    for _ in range(100):
        story, joints = _story(rng), np.ones((_FRAMES, 20, 4), np.float32)
        for index, row in enumerate(joints):
            row[:, :3] = story.camera(index / RATE).optical(story.actors[0].joints(index / RATE))
        yield {"joints": joints, "performances": _performances(story)}


def action_batch(
    tracked: Example, sketched: Example, rng: np.random.Generator, size: int = 32
) -> Batch:
    """Runs of rows, each with its history, and for every row the answers that are allowed."""
    inputs = np.zeros((size, COLUMNS, 1, HISTORY - 1 + _CROP), np.float32)
    allowed = np.zeros((size, len(LABELS) + 1, _CROP), bool)
    sides, ages = np.full((size, _CROP), -1), np.zeros((size, 2, _CROP), np.float32)
    for i in range(size):
        exact = rng.random() < _EXACT_SHARE
        rows, times, performances = _run(sketched if exact else tracked, exact, rng)
        if rng.random() < 0.5:
            rows, performances = mirrored(rows), performances.copy()
            performances[:, 3] = np.take(_MIRRORED_LABELS, performances[:, 3].astype(int))
            performances[:, 4] = np.take([1, 0, 2], performances[:, 4].astype(int))
        inputs[i, :, 0, -len(rows) :] = rows.T
        _mark(allowed[i], sides[i], ages[i], times[-_CROP:], times[0], performances)
    return inputs, allowed, sides, ages


def _run(
    examples: Example, exact: bool, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows at another speed and frame rate, their times, and the performances, timed alike."""
    while True:
        index = rng.integers(len(examples["joints"]))
        joints, performances = examples["joints"][index], examples["performances"][index]
        seen = np.flatnonzero(joints[:, 0, 2] > 0)
        if len(seen) > 0.85 * _FRAMES:
            break
    speed = math.exp(rng.normal(0, 0.13))
    count = _CROP + (HISTORY - 1) * (rng.random() < 0.65)
    places = speed * np.arange(count)
    places += rng.uniform(0, max(_FRAMES - places[-1], 0))
    if rng.random() < 0.25:
        seen = seen[:: rng.integers(2, 4)]
    if rng.random() < 0.25 * (1 + exact):
        joints = _derailed(joints, performances, examples["joints"], rng)
    joints = _disturbed(joints[seen], 1.0 if exact else 0.35 * (rng.random() < 0.5), rng)
    rows = BodyFrame().rows(rows_at(joints, np.interp(places, seen, np.arange(len(seen)))))
    performances = performances[np.isfinite(performances[:, 0])] / (speed, speed, speed, 1, 1)
    return rows, places / RATE / speed, performances


def _derailed(
    joints: np.ndarray, performances: np.ndarray, others: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Between performances, a tracker that has lost an arm jumps between wrong guesses."""
    joints, start = joints.copy(), rng.integers(_FRAMES)
    for _ in range(rng.integers(2, 14)):
        start = start + rng.integers(12) if rng.random() < 0.7 else rng.integers(_FRAMES)
        rows = np.arange(start, min(start + rng.geometric(0.07), _FRAMES))
        times = rows[:, None] / RATE
        if ((times > performances[:, 0] - 0.5) & (times < performances[:, 2] + 1)).any():
            continue
        guess = others[rng.integers(len(others)), rng.integers(_FRAMES), :, :3]
        for shoulder in ([4], [12], [4, 12])[rng.integers(3)]:
            arm = guess[shoulder + 1 : shoulder + 4] - guess[shoulder]
            if rng.random() < 0.6:
                arm = np.cumsum(
                    unit_rows(rng.normal(0, 1, 3) + rng.normal(0, 0.6, (3, 3))) * _ARM, 0
                )
            shake = rng.normal(0, rng.uniform(0, 0.04), (len(rows), 1, 3))
            joints[rows, shoulder + 1 : shoulder + 4, :3] = (
                joints[rows, shoulder, None, :3] + arm + shake
            )
    return joints


def _disturbed(joints: np.ndarray, amount: float, rng: np.random.Generator) -> np.ndarray:
    """As another tracker might give them: placed differently, shaking, jumping or missing."""
    joints, count = joints.copy(), len(joints)
    memory = rng.uniform(0, 0.85)
    shake = lfilter(
        [math.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=(count, 20, 3)), axis=0
    )
    joints[..., :3] += amount * (
        shake * _JITTER * rng.uniform(0, 0.013) + rng.normal(0, 0.015, (20, 3))
    )
    if rng.random() < 0.2:  # a far hand is a few pixels, and its depth flickers
        joints[:, [6, 7, 14, 15], 2] += rng.normal(0, rng.uniform(0.02, 0.06), (count, 2)).repeat(
            2, 1
        )
    trunk = joints[:, [JOINT["neck"]], :3] - joints[:, [JOINT["pelvis"]], :3]
    joints[:, [JOINT["pelvis"]], :3] += amount * rng.uniform(-0.1, 0.3) * trunk
    for _ in range(rng.poisson(25 * amount * rng.random() ** 2)):
        start, root = rng.integers(count), rng.choice([5, 13, 6, 14, 9, 17])
        limb = slice(root, root // 4 * 4 + 4)
        joints[start : start + rng.geometric(0.45), limb, :3] += rng.normal(0, 0.11, 3)
    if amount and rng.random() < 0.6:
        joints[..., 3] = 1 if rng.random() < 0.7 else 0.9
    if rng.random() < 0.08:
        joints[:, [9, 10, 11, 17, 18, 19] if rng.random() < 0.6 else [6, 10, 14, 18]] = np.nan
    return joints


def _mark(
    allowed: np.ndarray,
    sides: np.ndarray,
    ages: np.ndarray,
    times: np.ndarray,
    began: float,
    performances: np.ndarray,
) -> None:
    """An action must be named once it is clear. Just before and after, "other" will do too."""
    allowed[-1] = True
    for start, clear, end, label, side in performances:
        held = label in _HELD
        if label == LABELS.index("arms_crossed") and began > clear - 0.5:
            continue  # they came into view like that
        allowed[int(label), (times > clear - (0.15 if held else 0.5)) & (times < end + 0.8)] = True
        if held:
            clear = max(clear, began + 0.9)
        elif began > start + 0.3:  # the track began too late to see it all
            clear = began + 1.6
        due = (times >= clear) & (times < (end + 0.1 if held else max(end + 0.1, clear + 0.3)))
        due &= allowed[int(label)]
        allowed[-1, due], sides[due] = False, side
        ages[:, due] = np.clip(times[due] - [[max(start, began)], [end]], 0, 4)


def action_losses(
    outputs: tuple[Tensor, ...], allowed: Tensor, sides: Tensor, ages: Tensor
) -> Losses:
    scores, side_scores, guessed_ages = outputs
    due = sides >= 0
    misses = scores.logsumexp(dim=1) - scores.masked_fill(~allowed, -1e4).logsumexp(dim=1)
    # Held actions last many rows and swipes few; the first rows of each matter most.
    fresh = due & ~due.roll(5, dims=1)
    # This one can set a robot in motion.
    beckon = LABELS.index(COME_HERE)
    falsely = -(1.0001 - scores.softmax(dim=1)[:, beckon]).log() * ~allowed[:, beckon]
    return {
        "come_here": 5 * falsely.mean(),
        "action": (misses * (1 + 1.5 * fresh)).mean(),
        "side": 0.05 * functional.cross_entropy(side_scores, sides, ignore_index=-1),
        "age": 0.1 * ((guessed_ages - ages).abs().sum(dim=1) * due).sum() / due.sum(),
    }


def action_file(onnx: np.ndarray, examples: Example) -> ModelFile:
    """With a sample of actions and of other movements, which taught layers learn to refuse."""
    rng = np.random.default_rng(0)
    sample: list[np.ndarray] = []
    wanted = np.full(len(LABELS), _SAMPLES_A_LABEL)
    for _ in range(_SAMPLES):
        rows, times, performances = _run(examples, False, rng)
        for start, _, end, label, _ in performances:
            if wanted[int(label)] and times[0] < start < end + 0.9 < min(times[-1], start + 4):
                wanted[int(label)] -= 1
                sample.append(rows[(times > start - 0.1) & (times < end + 0.9)])
    while len(sample) < _SAMPLES:
        rows = _run(examples, False, rng)[0]
        effort = smoothed(BodyFeatures().effort(Trajectory(rows, rows)), 3.0)
        first = int(effort[:40].argmin())
        sample.append(rows[first : first + 15 + int(effort[first + 15 : first + 55].argmin())])
    arrays = {
        "network": onnx,
        "sample_rows": (np.round(np.vstack(sample) * 128) / 128).astype(np.float16),
        "sample_ends": np.cumsum([len(rows) for rows in sample]),
    }
    return ModelFile(ACTION, {"base_labels": LABELS}, arrays)
