#!/usr/bin/env python3
"""Draws docs/figures.svg from the first table of docs/figures.md, so that the figures stand in one place."""

import argparse
import sys
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

DOCS = Path(__file__).resolve().parent.parent / "docs"

LABELS_WIDTH, PANEL_WIDTH, BAR_WIDTH = 96, 250, 190
TOP, ROW_HEIGHT, BAR_HEIGHT = 34, 22, 14
INK, BAR, TOTAL_BAR, BEHIND_BAR = "#1f2328", "#6f9fd8", "#1f5fae", "#d9822b"

Row = dict[str, str]


@dataclass(frozen=True)
class Panel:
    column: str
    title: str
    more_is_better: bool


PANELS = [
    Panel("times as fast", "Times as fast", True),
    Panel("instructions in functions", "SPIR-V instructions", False),
    Panel("machine instructions", "Machine instructions", False),
]


def first_table(page: str) -> list[Row]:
    block = next(block for block in page.split("\n\n") if block.startswith("|"))
    header, _, *rows = ([cell.strip(" *") for cell in line.split("|")[1:-1]] for line in block.splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


def text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{escape(content)}</text>'


def draw_panel(panel: Panel, rows: list[Row], left: int) -> list[str]:
    bars = [(index, row, float(row[panel.column])) for index, row in enumerate(rows) if row[panel.column]]
    unit = BAR_WIDTH / max(1.0, *(value for _, _, value in bars))
    shapes = [text(left, TOP - 12, panel.title, ' font-weight="bold"')]
    for index, row, value in bars:
        y = TOP + index * ROW_HEIGHT
        is_behind = value < 1 if panel.more_is_better else value > 1
        colour = BEHIND_BAR if is_behind else TOTAL_BAR if row["set"] == "total" else BAR
        shapes.append(f'<rect x="{left}" y="{y}" width="{value * unit:.0f}" height="{BAR_HEIGHT}" fill="{colour}"/>')
        shapes.append(text(left + BAR_WIDTH + 8, y + BAR_HEIGHT - 2, row[panel.column]))
    shapes.append(f'<path d="M{left + unit:.0f} {TOP - 4}v{len(rows) * ROW_HEIGHT}" stroke="{INK}" '
                  'stroke-dasharray="3 3"/>')
    return shapes


def draw(rows: list[Row]) -> str:
    width, bottom = LABELS_WIDTH + len(PANELS) * PANEL_WIDTH, TOP + len(rows) * ROW_HEIGHT
    shapes = [f'<rect width="{width}" height="{bottom + 26}" fill="white"/>']
    shapes += [text(8, TOP + index * ROW_HEIGHT + BAR_HEIGHT - 2, row["set"]) for index, row in enumerate(rows)]
    for index, panel in enumerate(PANELS):
        shapes += draw_panel(panel, rows, LABELS_WIDTH + index * PANEL_WIDTH)
    shapes.append(text(LABELS_WIDTH, bottom + 16, "hone -O against spirv-opt -O, which is the dashed line."))
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 26}" '
                      f'font-family="sans-serif" font-size="13" fill="{INK}">', *shapes, "</svg>\n"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the chart is out of date")
    args = parser.parse_args()

    chart, path = draw(first_table((DOCS / "figures.md").read_text(encoding="utf-8"))), DOCS / "figures.svg"
    if not args.check:
        path.write_text(chart, encoding="utf-8")
    elif path.read_text(encoding="utf-8") != chart:
        print(f"{path} does not show the table. Run {sys.argv[0]}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
