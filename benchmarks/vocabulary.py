"""The shipped actions on real clips, from depth alone: `python -m benchmarks.vocabulary DATA`."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from depth_recognition.pipeline import Pipeline
from depth_recognition.recordings.opening import labelled_recordings, open_recording
from depth_recognition.recordings.recording import ReadSettings

MEANT = {
    **dict.fromkeys(("wave", "high_arm_wave", "horizontal_arm_wave", "two_hand_wave"), "wave"),
    **dict.fromkeys(("clap", "hand_clap"), "clap"),
    "swipe_left": "swipe_left",
    "swipe_right": "swipe_right",
    "arm_cross": "arms_crossed",
    "stand_to_sit": "sit_down",
    "sit_to_stand": "stand_up",
}
UNMEANT = {
    *("walk", "jog", "jogging", "lunge", "forward_kick", "side_kick", "bowling", "golf_swing"),
    *("throw", "high_throw", "pick_up_and_throw", "tennis_swing", "tennis_serve"),
}


def report(clips: Iterable[tuple[str, list[str]]]) -> None:
    """Each clip's label, and the labels of its events."""
    heard: dict[str, Counter] = defaultdict(Counter)
    for label, events in clips:
        heard[label]["+".join(events) or "none"] += 1
    for label, counts in sorted(heard.items()):
        print(f"  {label}: {dict(counts.most_common())}")
    for name, labels in (
        ("meant, exactly their event", set(MEANT)),
        ("sport and walking, no event", UNMEANT),
        ("all others, no event", set(heard) - set(MEANT) - UNMEANT),
    ):
        right = sum(heard[label][MEANT.get(label, "none")] for label in labels)
        total = sum(heard[label].total() for label in labels)
        print(f"{name}: {right} of {total}, {right / max(total, 1):.1%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--recorded-joints", action="store_true", help="in place of our tracker")
    options = parser.parse_args()
    pipeline, reading = Pipeline(), ReadSettings(ignore_joints=not options.recorded_joints)

    def run(path: Path) -> tuple[list[str], float]:
        results = list(pipeline.run(open_recording(path, reading)))
        events = [event.label for result in results for event in result.actions]
        return events, results[-1].stamp - results[0].stamp

    sets = (labelled_recordings(options.data / name) for name in ("utd_mhad", "msr_action3d"))
    report((one.label, run(one.path)[0]) for clips in sets for one in clips)
    walks = [run(one.path) for one in labelled_recordings(options.data / "kgbd_walks")]
    false, minutes = (
        Counter(e for events, _ in walks for e in events),
        sum(s for _, s in walks) / 60,
    )
    print(
        f"kgbd_walks: {10 * false.total() / minutes:.2f} events in 10 min; {dict(false)} in"
        f" {minutes:.0f} min"
    )


if __name__ == "__main__":
    main()
