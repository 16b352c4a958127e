"""A plot as small, repeatable SVG to set inside a page. Its text stays text, for the browser to draw."""

from __future__ import annotations

import io
import re
import threading
import warnings
from dataclasses import dataclass
from xml.etree import ElementTree

from matplotlib import style
from matplotlib.figure import Figure

from tallymark.analyses.report import Report
from tallymark.display import fonts
from tallymark.display.chart import WIDTH, Chart
from tallymark.display.parts import Plot
from tallymark.display.text import Words
from tallymark.views.plots import paint

_SETTINGS = {"svg.fonttype": "none", "svg.hashsalt": "tallymark", "path.simplify_threshold": 0.2}
_SETTINGS_LOCK = threading.Lock()  # Matplotlib reads these from its global settings only
_REFERENCE = re.compile(r"(?<=#)[\w-]+")
_EXCESS_DIGITS = re.compile(r"(\.\d)\d+")
_FONT_FAMILY = re.compile(r"font-family:[^;]*;? ?")


@dataclass(frozen=True, slots=True)
class Picture:
    markup: str
    title: str
    width: float  # points
    wide: bool  # more than a phone can show at a legible size


def picture(report: Report, plot: Plot, words: Words, id_prefix: str) -> Picture:
    """Draw without pyplot and whatever the user's settings, which are left as they were."""
    buffer = io.StringIO()
    with _SETTINGS_LOCK, style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # the browser has the fonts
        figure = Figure(layout="constrained")
        chart = Chart(figure.add_subplot(), report, plot.models, words, owns_figure=True)
        paint(plot.section, plot.kind, chart)
        fonts.cover(chart.texts())
        figure.savefig(buffer, format="svg", dpi=150, transparent=True)
    root = ElementTree.fromstring(buffer.getvalue())
    _tidy(root, id_prefix)
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": chart.ax.get_title()}
    inches = figure.get_figwidth()
    return Picture(
        ElementTree.tostring(root, encoding="unicode"), chart.ax.get_title(), 72 * inches, inches > 1.1 * WIDTH
    )


def _compact_path(path: str) -> str:
    """Round to a tenth of a point. After a move or a line, the command for another line is implied."""
    steps = " ".join(_EXCESS_DIGITS.sub(r"\1", path).split())
    return steps if "C" in steps or "Q" in steps else steps.replace(" L ", " ")


def _tidy(root: ElementTree.Element, id_prefix: str) -> None:
    """Drop the date, the global style rule and needless digits, and keep ids apart from other pictures'."""
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
    for element in list(root.iter()):
        element[:] = [child for child in element if child.tag not in ("metadata", "style")]

    ids: dict[str, str] = {}
    for element in root.iter():
        element.tail = None
        if element.tag != "text":
            element.text = None
        for name, value in element.items():
            if name == "d":
                element.set(name, _compact_path(value))
            elif name == "style":
                element.set(name, _FONT_FAMILY.sub("", value))
            elif name == "clip-path" or (name == "href" and value.startswith("#")):
                element.set(name, _REFERENCE.sub(lambda old: ids.setdefault(old[0], f"{id_prefix}-{len(ids)}"), value))
    for element in root.iter():
        if new_id := ids.get(element.attrib.pop("id", "")):
            element.set("id", new_id)
