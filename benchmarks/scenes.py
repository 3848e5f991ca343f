"""People, hands and events in real scenes: `python -m benchmarks.scenes DATA`."""

import argparse
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from depth_recognition.hands.segmentation import HandSegmenter
from depth_recognition.pipeline import Pipeline, Result


def contact_sheet(results: list[Result], path: Path) -> None:
    chosen = [results[i] for i in np.linspace(0, len(results) - 1, 20).astype(int)]
    tiles = [cv2.resize(r.picture(), (400, 300)) for r in chosen if r.frame]
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), np.vstack([np.hstack(tiles[row : row + 5]) for row in range(0, 20, 5)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds scenes and bags")
    parser.add_argument("--sheets", type=Path, help="a folder for pictures of the overlays")
    options = parser.parse_args()
    segmenter = HandSegmenter()
    for path in [*sorted(options.data.glob("scenes/*.npz")), *options.data.glob("bags/tue*")]:
        results = [one for one in Pipeline().run(path) if not one.closing]
        print(
            f"{path.stem}: {len(results)} frames\n  people a frame:"
            f" {''.join(str(len(r.skeletons)) for r in results)}\n  frames a track:"
            f" {dict(Counter(s.track_id for r in results for s in r.skeletons))}\n  frames with a"
            f" hand: {sum(bool(r.hands) for r in results)}, with a raised one:"
            f" {sum(any(h.patch is not None for h in r.hands) for r in results)}, with one found"
            " without skeletons:"
            f" {sum(bool(r.frame and segmenter.segment(r.frame)) for r in results)}\n  events:"
            f" {[g.label for r in results for g in r.gestures if not g.released]}"
        )
        if options.sheets:
            contact_sheet(results, options.sheets / f"{path.stem}.png")


if __name__ == "__main__":
    main()
