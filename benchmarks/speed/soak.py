"""Thirty minutes at 30 Hz, with people coming and going."""

from itertools import cycle

from benchmarks.speed.inputs import Inputs
from benchmarks.speed.rig import as_messages, in_new_process, launched

_SPANS, _SPAN_SECONDS = 6, 300


def soak(inputs: Inputs) -> None:
    nobody = as_messages(inputs.scene(0))
    visits = [as_messages(inputs.scene(people)) for people in (1, 2, 4)]
    frames = cycle([frame for visit in visits for frame in (visit * 8)[:300] + nobody])
    with launched(gallery=inputs.gallery(10)) as rig:
        rig.settle(frames)
        memory = []
        for span in range(1, _SPANS + 1):
            figures = rig.measure(frames, _SPAN_SECONDS)
            # Resident, since a proportional share also moves with other programs.
            memory.append(sum(one.memory_info().rss for one in rig.launch.children()) / 1e6)
            print(
                f"to minute {span * _SPAN_SECONDS // 60}: {figures}; {memory[-1]:.0f} MB resident",
                flush=True,
            )
    print(f"memory after the first five minutes: {memory[-1] / memory[0] - 1:+.1%}")


def measure(inputs: Inputs) -> None:
    in_new_process(soak, inputs)
