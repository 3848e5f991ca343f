"""Taught motions and actions on real clips: `python -m benchmarks.movements DATA`."""

import argparse
import time
from collections import Counter
from pathlib import Path

import numpy as np

from depth_recognition.recordings.recording import ReadSettings
from depth_recognition.training.evaluation import Fold, evaluate, splits
from depth_recognition.training.examples import read_examples
from depth_recognition.training.tasks import TASKS, Example, Task, TrainingOptions

SETS = {"msr_gesture3d": "motion", "msr_action3d": "action", "utd_mhad": "action"}


def protocol(name: str, examples: list[Example]) -> list[Fold]:
    """Odd subjects against even for msr_action3d; otherwise each subject left out in turn."""
    groups = {one.group for one in examples}
    odd = [group for group in groups if int(group[1:]) % 2]
    return splits(groups, odd if name == "msr_action3d" else ())


def one_teacher(task: Task, examples: list[Example]) -> None:
    """Each subject teaches at most three examples a label; all others perform those labels."""
    scores = []
    for teacher in sorted({one.group for one in examples}):
        counts: Counter = Counter()
        lessons = []
        for one in examples:
            if one.group == teacher and counts[one.label] < 3:
                counts[one.label] += 1
                lessons.append(one)
        others = [one for one in examples if one.group != teacher and one.label in counts]
        fold = ({teacher}, {one.group for one in others})
        summary = evaluate(task, lessons + others, [fold]).summary()
        scores.append([summary[key] for key in ("accuracy", "accepted_right", "accepted_wrong")])
    accuracy, right, wrong = np.mean(scores, axis=0)
    low, high = np.sort(np.array(scores)[:, 0])[[0, -1]]
    print(
        f"  one teacher: {accuracy:.1%} ({low:.1%} to {high:.1%}); accepted and right {right:.1%},"
        f" accepted and wrong {wrong:.1%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--method", default="default")
    parser.add_argument("--ignore-joints", action="store_true", help="use our body tracker")
    parser.add_argument("--one-teacher", action="store_true")
    options = parser.parse_args()
    for name in options.sets:
        task, started = TASKS[SETS[name]](TrainingOptions(options.method)), time.process_time()
        reading = ReadSettings(ignore_joints=options.ignore_joints)
        examples = read_examples(task, options.data / name, reading)
        read, folds = time.process_time(), protocol(name, examples)
        summary = evaluate(task, examples, folds).summary()
        print(
            f"{name} {summary}\n  CPU: {read - started:.0f} s to read all clips,"
            f" {(time.process_time() - read) / len(folds):.0f} s to train and test one split",
            flush=True,
        )
        if options.one_teacher:
            one_teacher(task, examples)


if __name__ == "__main__":
    main()
