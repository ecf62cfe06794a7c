"""An instance's costs, and regret against the bound."""

from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from regretkit.formats.cells import Array
from regretkit.formats.files import FilePath
from regretkit.formats.outputs import writing
from regretkit.instances.course import Course, costs_in
from regretkit_reference.errors import InputError
from regretkit_reference.instance import Block, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.image import AxesImage

FORMATS = (".png", ".svg", ".pdf")
PIXELS = 400  # the most rounds, and the most arms, that are shown
MAX_BLOCKS = 8  # that are shown side by side, each with its count


def check_plot(path: FilePath) -> None:
    if Path(path).suffix.lower() not in FORMATS:
        raise InputError(f"cannot tell the format of {path}; end its name in {', '.join(FORMATS)}")


def save_plot(path: FilePath, course: Course, bound: float | None, title: str) -> None:
    with writing(path) as file:
        drawing(course, bound, title).savefig(file, format=Path(path).suffix.lower()[1:], dpi=130)


def drawing(course: Course, bound: float | None, title: str) -> "Figure":
    from matplotlib.figure import Figure

    page = Figure(figsize=(8, 5.5), layout="constrained")
    top, bottom = page.subplots(2, height_ratios=(2, 3))
    top.set_title(title, fontsize="medium", parse_math=False)
    image = _show_costs(top, course.table)
    page.colorbar(image, label="wrong" if course.table.advice else "cost", ticks=(0, 1), pad=0.01)
    bottom.plot([0, *course.rounds], [0, *course.regret], label=course.caption)
    if bound is not None:
        bottom.axhline(bound, color="tab:red", linestyle="--", label=f"bound at T: {bound:,.6g}")
    bottom.set(xlabel="round", ylabel="regret")
    page.legend(loc="outside lower center", ncols=2, frameon=False)
    bottom.grid(alpha=0.3)
    return page


def _some(count: int) -> Array:
    return np.linspace(0, count - 1, min(count, PIXELS)).round().astype(np.int64)


def _sampled(table: Table) -> Array:
    starts = np.array(list(accumulate((block.rounds for block in table.blocks), initial=0)))
    rows = []
    for t in _some(table.horizon):
        block = table.blocks[index := int(starts.searchsorted(t, side="right")) - 1]
        rows.append(Block(block.cells[[(t - starts[index]) % len(block.cells)]], block.denominator))
    return np.vstack([costs_in(row, table.advice) for row in rows])


def _show_costs(axes: "Axes", table: Table) -> "AxesImage":
    """A long table of a few repeated blocks shows each block once; any other shows evenly spaced rounds."""
    from matplotlib.ticker import MaxNLocator

    def show(costs: Array, left: float, right: float) -> "AxesImage":
        extent = left, right, table.arms - 0.5, -0.5
        shown = costs[_some(len(costs))][:, _some(table.arms)].T
        return axes.imshow(
            shown, "Blues", vmin=0, vmax=1, extent=extent, aspect="auto", interpolation="nearest"
        )

    axes.set_ylabel("expert" if table.advice else "arm")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    blocks = [block for block in table.blocks if block.rounds]
    if table.horizon <= PIXELS or len(blocks) > MAX_BLOCKS or all(block.repeat == 1 for block in blocks):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.set_xlabel("round" if table.horizon <= PIXELS else f"round ({PIXELS} are shown)")
        return show(_sampled(table), 0.5, table.horizon + 0.5)
    images = [
        show(costs_in(block, table.advice), place + 0.03, place + 0.97) for place, block in enumerate(blocks)
    ]
    labels = [f"{len(block.cells):,} × {block.repeat:,}" for block in blocks]
    axes.set_xticks(np.arange(len(blocks)) + 0.5, labels, fontsize="small")
    axes.set(xlim=(0, len(blocks)), xlabel="blocks, in order (rounds × repeats)", facecolor="0.85")
    return images[0]
