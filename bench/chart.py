"""Draws ratios against peers as an SVG bar chart."""

from html import escape

_ROW, _LABELS, _BARS = 28, 400, 300


def chart(ratios: dict[str, float]) -> str:
    height, scale = _ROW * (len(ratios) + 1) + 12, _BARS / max(ratios.values())
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_LABELS + _BARS + 60}" height="{height}"'
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{_LABELS}" y="20" font-weight="bold">Times as fast, on the same cores</text>',
    ]
    for number, (label, ratio) in enumerate(ratios.items(), start=1):
        top, width = _ROW * number + 6, round(ratio * scale)
        parts += [
            f'<text x="{_LABELS - 8}" y="{top + 15}" text-anchor="end">{escape(label)}</text>',
            f'<rect x="{_LABELS}" y="{top}" width="{width}" height="20" fill="#2b6cb0"/>',
            f'<text x="{_LABELS + width + 6}" y="{top + 15}">{ratio:.1f}x</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
