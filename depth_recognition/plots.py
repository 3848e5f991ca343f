"""Plots of evaluations."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from depth_recognition.storage import PICTURE, check_output, written_atomically

_RANKS = 20


def plot_confusion(
    counts: np.ndarray, truths: Sequence[str], answers: Sequence[str], path: Path
) -> None:
    from matplotlib.figure import Figure

    def literal(labels: Sequence[str]) -> list[str]:
        return [label.replace("$", r"\$") for label in labels]

    figure = Figure(
        figsize=(3 + 0.32 * len(answers), 2.5 + 0.32 * len(truths)), layout="constrained"
    )
    axes = figure.subplots()
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(
            column, row, str(counts[row, column]), ha="center", va="center", size=7, color=colour
        )
    axes.set_xticks(range(len(answers)), literal(answers), rotation=90)
    axes.set_yticks(range(len(truths)), literal(truths))
    axes.set(xlabel="answer", ylabel="truth")
    _save(figure, path)


def plot_cmc(curves: Mapping[str, Sequence[float]], path: Path) -> None:
    """Cumulative match characteristics: each curve has a share for rank 1, 2, and so on."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(7, 4 + 0.15 * len(curves)), layout="constrained")
    axes = figure.subplots()
    for index, (title, shares) in enumerate(curves.items()):
        ranks, marker = range(1, len(shares[:_RANKS]) + 1), "os^"[index // 10 % 3]
        axes.plot(ranks, 100 * np.array(shares[:_RANKS]), marker=marker, ms=3, label=title)
    axes.set(xlabel="rank", ylabel="found by this rank, %", ylim=(0, 101))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(fontsize=7)
    _save(figure, path)


def _save(figure: Any, path: Path) -> None:
    check_output(path, PICTURE)
    ending = path.suffix[1:].lower()
    with written_atomically(path) as file:
        known = ending in figure.canvas.get_supported_filetypes()
        figure.savefig(file, dpi=130, format=ending if known else "png")
