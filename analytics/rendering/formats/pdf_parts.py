"""Fonts and charts for PDF."""

import re
from html import escape
from itertools import groupby
from typing import Any

from font_source_sans_pro import font_files_ttf
from reportlab.graphics import shapes
from reportlab.lib.colors import HexColor
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont

from analytics.rendering.document import one_line
from analytics.rendering.drawing import FONT_SIZE, Box, Dot, Drawing, Line, Text

REGULAR, BOLD = "SourceSansPro", "SourceSansProSemibold"
INK, MUTED, RULE = "#1c2128", "#57606a", "#d8dce1"
# PDF readers supply these fonts themselves.
ASIAN_FONTS = {
    "HYSMyeongJo-Medium": re.compile("[\uac00-\ud7a3]"),
    "HeiseiMin-W3": re.compile("[\u3040-\u30ff]"),
    "STSong-Light": re.compile("[\u3000-\u303f\u4e00-\u9fa5\uff01-\uff5e]"),
}

for _name in (REGULAR, BOLD):
    pdfmetrics.registerFont(TTFont(_name, font_files_ttf[_name]))
for _name in ASIAN_FONTS:
    pdfmetrics.registerFont(UnicodeCIDFont(_name))
_COVERED = frozenset(map(chr, pdfmetrics.getFont(REGULAR).face.charToGlyph))


def runs(text: object) -> list[tuple[str, str]]:
    """Stretches of text with their font, or with none where the usual one serves.

    A character that no font has is spelled by its code, so that different names stay different.
    """
    pieces = map(_with_font, one_line(text))
    return [
        (font, "".join(piece for _, piece in run)) for font, run in groupby(pieces, lambda piece: piece[0])
    ]


def _with_font(character: str) -> tuple[str, str]:
    if character in _COVERED:
        return "", character
    font = next((name for name, script in ASIAN_FONTS.items() if script.match(character)), "")
    return font, character if font else f"[U+{ord(character):04X}]"


def markup(text: object) -> str:
    return "".join(
        f'<font name="{font}">{escape(run)}</font>' if font else escape(run) for font, run in runs(text)
    )


def picture(drawing: Drawing, width: float, scale: float) -> shapes.Drawing:
    """The chart at `width` points, with `scale` points to a pixel."""
    parts = [part for shape in drawing.shapes for part in _parts(shape, width / scale, drawing.height)]
    result = shapes.Drawing(width, drawing.height * scale, *parts)
    result.scale(scale, scale)
    return result


def _parts(shape: Box | Line | Dot | Text, across: float, top: float) -> list[Any]:
    colour = HexColor(shape.colour or INK)
    filled = {"fillColor": colour, "strokeColor": None}
    match shape:
        case Box(x, y, width, height):
            return [shapes.Rect(x * across, top - y - height, width * across, height, **filled)]
        case Line(x1, y1, x2, y2, _, thickness, opacity):
            stroke = {"strokeColor": colour, "strokeWidth": thickness, "strokeOpacity": opacity}
            return [shapes.Line(x1 * across, top - y1, x2 * across, top - y2, **stroke)]
        case Dot(x, y):
            return [shapes.Circle(x * across, top - y, 4.5, **filled)]
        case Text(x, y, text, anchor):
            strings = [
                shapes.String(0, top - y, run, fontName=font or REGULAR, fontSize=FONT_SIZE, fillColor=colour)
                for font, run in runs(text)
            ]
            widths = [pdfmetrics.stringWidth(string.text, string.fontName, FONT_SIZE) for string in strings]
            start = x * across - sum(widths) * {"start": 0, "middle": 0.5, "end": 1}[anchor]
            for index, string in enumerate(strings):
                string.x = start + sum(widths[:index])
            return strings
