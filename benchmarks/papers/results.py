"""What an experiment gives: a table of percentages, or a sheet of depth pictures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure


@dataclass(frozen=True)
class Table:
    """With `across`, which says what the columns are, each row is also drawn as a curve."""

    name: str
    title: str
    rows: Mapping[str, Mapping[str, float]]
    across: str = ""

    def text(self) -> str:
        columns = list(next(iter(self.rows.values())))
        lines = [[self.across, *columns], ["---"] * (len(columns) + 1)]
        lines += [[name, *(f"{row[c]:.1f}" for c in columns)] for name, row in self.rows.items()]
        return f"{self.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)

    def save(self, folder: Path) -> None:
        (folder / f"{self.name}.md").write_text(self.text(), encoding="utf-8")
        if self.across:
            figure = _figure(self.title, 7, 4.5)
            axes = figure.subplots()
            for name, row in self.rows.items():
                axes.plot(list(row), list(row.values()), marker="o", label=name)
            axes.set(xlabel=self.across, ylabel="%")
            axes.grid(alpha=0.3)
            axes.legend()
            figure.savefig(folder / f"{self.name}.png")


@dataclass(frozen=True)
class Sheet:
    """Rows of images, by their captions. NaN is blank."""

    name: str
    title: str
    rows: Sequence[Mapping[str, np.ndarray]]

    def text(self) -> str:
        return f"{self.title}: -o draws it as {self.name}.png\n"

    def save(self, folder: Path) -> None:
        width = max(map(len, self.rows))
        figure = _figure(self.title, max(1.8 * width, 6), 0.4 + 2 * len(self.rows))
        for row, images in enumerate(self.rows):
            for column, (caption, image) in enumerate(images.items()):
                axes = figure.add_subplot(len(self.rows), width, row * width + column + 1)
                axes.imshow(image, cmap="viridis_r")
                axes.set_title(caption, size=9)
                axes.set_axis_off()
        figure.savefig(folder / f"{self.name}.png")


Result = Table | Sheet


def _figure(title: str, width: float, height: float) -> Figure:
    figure = Figure(figsize=(width, height), layout="constrained")
    figure.suptitle(title, size=10, wrap=True)
    return figure
