"""A map of what to choose, by day and by how much is left."""

from collections.abc import Sequence
from itertools import pairwise

from survsim.publish.axes import named_axis
from survsim.publish.chart import Axis, Choices, Swatch
from survsim.publish.style import Colour

Places = Sequence[float] | Sequence[str]


def choice_map(
    across: tuple[str, Places], up: tuple[str, Places], cells: Sequence[Sequence[str | None]], names: Sequence[str]
) -> Choices:
    """Each side is an axis's name and its rising numbers, or its words. `cells[row][column]` is one of `names`.

    A choice has the colour of its place in `names`, and the key holds those that the map uses.
    """
    (x, x_edges), (y, y_edges) = _side(*across), _side(*up)
    used = {name for row in cells for name in row}
    key = [Swatch(name, Colour("choice", number, len(names))) for number, name in enumerate(names) if name in used]
    return Choices(x, y, x_edges, y_edges, cells, key)


def _side(name: str, places: Places) -> tuple[Axis, list[float]]:
    if any(isinstance(place, str) for place in places):
        return named_axis(name, list(map(str, places))), [edge - 0.5 for edge in range(len(places) + 1)]
    centres = list(map(float, places))
    inner = [(low + high) / 2 for low, high in pairwise(centres)]
    first, last = (inner[0], inner[-1]) if inner else (centres[0] + 0.5, centres[0] - 0.5)
    edges = [2 * centres[0] - first, *inner, 2 * centres[-1] - last]
    return Axis(name, edges[0], edges[-1], is_whole=all(one.is_integer() for one in centres)), edges
