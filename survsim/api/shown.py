"""What results have in common. Charts and pages load only when one is asked for."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from survsim.publish.chart import Chart
    from survsim.publish.kinds import Kinds


def as_html(template: str, *parts: Any) -> str:
    from survsim.publish.pages import part

    return part(template, *parts)


class Drawn:
    def plot(
        self, kind: str | None = None, *, ax: "Axes | None" = None, style: str = "light", **options: Any
    ) -> "Axes":
        """Draw a chart. `survsim.plot` lists the kinds, and the options, such as `ax` and `style`."""
        from survsim.publish.drawing.images import plotted

        return plotted(self.chart(kind, **options), ax, style)

    def chart(self, kind: str | None = None, **options: Any) -> "Chart":
        """What `plot` would draw, as plain data. It needs neither matplotlib nor pandas."""
        from survsim.publish.kinds import chosen

        return chosen(self._charts(), kind, **options)

    def _charts(self) -> "Kinds":
        raise NotImplementedError

    def _answer(self, sentences: Sequence[str], rows: Sequence[Any], notes: Sequence[str], lines: int = 1) -> str:
        """For a notebook: words, a chart and a table. No pyplot figure is made, so the chart shows once."""
        from survsim.publish.chart import MAX_NAMED

        return as_html("answer", sentences, self.chart() if 0 < lines <= MAX_NAMED else None, rows, notes)
