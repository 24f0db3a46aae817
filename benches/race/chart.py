"""Draws the ratios of a race as an SVG bar chart."""

from html import escape

ROW, LEFT, TOP, WIDTH = 20, 80, 40, 520
GOAL = 2


def chart(ratios: dict[str, float]) -> str:
    scale, bottom = WIDTH / max(*ratios.values(), GOAL), TOP + ROW * len(ratios)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 50}" height="{bottom + 24}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LEFT}" y="22" font-size="14">Speed, as a multiple of the faster of DuckDB and Polars</text>',
    ]
    for row, (name, ratio) in enumerate(sorted(ratios.items(), key=lambda item: -item[1])):
        y, length, colour = TOP + ROW * row, round(ratio * scale), "#3572a5" if ratio >= GOAL else "#d9822b"
        parts += [
            f'<text x="{LEFT - 6}" y="{y + 12}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{LEFT}" y="{y}" width="{length}" height="{ROW - 4}" fill="{colour}"/>',
            f'<text x="{LEFT + length + 4}" y="{y + 12}">{ratio:.1f}x</text>',
        ]
    for mark, label in ((1, "peer"), (GOAL, "goal")):
        x = round(LEFT + mark * scale)
        parts += [
            f'<path d="M{x} {TOP - 4}V{bottom}" stroke="#333" stroke-dasharray="3"/>',
            f'<text x="{x}" y="{bottom + 14}" text-anchor="middle">{label}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
