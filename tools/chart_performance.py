"""Draw each chart of docs/performance.md from the table that stands before it."""

import re
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

PAGE = Path(__file__).resolve().parents[1] / "docs" / "performance.md"
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#000000")
TIMES = FuncFormatter(lambda value, _: f"{value:g}\N{MULTIPLICATION SIGN}")
PEER = "\N{MULTIPLICATION SIGN} "

Table = list[list[str]]


def number(cell: str) -> float:
    found = re.search(r"[\d.]+", cell.replace(",", ""))
    return float(found[0]) if found else float("nan")


def draw_ratios(axes: Axes, heads: list[str], rows: Table) -> None:
    peers = [column for column, head in enumerate(heads) if head.startswith(PEER)]
    for column, colour, marker in zip(peers, COLOURS, "osD^v", strict=False):
        ratios = [number(row[column]) for row in rows]
        axes.scatter(ratios, range(len(rows)), c=colour, marker=marker, label=heads[column][len(PEER) :], zorder=2)
    axes.axvline(1, color="black", linewidth=1)
    axes.set(xscale="log", xlabel="The peer's time over Workbench's: right of the line, Workbench is faster")
    axes.set_yticks(range(len(rows)), [row[0] for row in rows])
    axes.invert_yaxis()
    axes.xaxis.set_major_formatter(TIMES)
    lowest, highest = axes.get_xlim()
    if highest < 10 * lowest:
        axes.xaxis.set_minor_formatter(TIMES)


def draw_scaling(axes: Axes, heads: list[str], rows: Table) -> None:
    workers = [int(head) for head in heads[1:]]
    axes.plot(workers, workers, ":", color="grey", label="in proportion")
    for (name, *cells), colour in zip(rows, COLOURS, strict=False):
        axes.plot(workers, [number(cells[0]) / number(cell) for cell in cells], "o-", color=colour, label=name)
    axes.set(xscale="log", yscale="log", xlabel="Workers", ylabel="Speed over one worker's")
    axes.set_xticks(workers, heads[1:])
    axes.set_yticks(workers)
    axes.yaxis.set_major_formatter(TIMES)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_minor_formatter(NullFormatter())


def main() -> None:
    for text, image in re.findall(r"((?:^\|.*\n)+)\n!\[.*\]\((.*)\)", PAGE.read_text(encoding="utf-8"), re.M):
        heads, _, *rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in text.splitlines())
        is_scaling = heads[1].isdigit()
        figure = Figure((8, 4.5 if is_scaling else 1.2 + 0.27 * len(rows)), layout="constrained")
        axes = figure.subplots()
        (draw_scaling if is_scaling else draw_ratios)(axes, heads, rows)
        axes.grid(color="#dddddd")
        figure.legend(loc="outside right upper", frameon=False)
        figure.savefig(PAGE.parent / image, dpi=110)


if __name__ == "__main__":
    main()
