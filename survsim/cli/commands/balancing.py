"""`sweep`, `tune` and `sensitivity`: what a change does, and which change to make."""

from collections.abc import Iterator
from typing import Annotated

from typer import Option

from survsim.answers import reading
from survsim.answers.blocks import Block, Row, Table, Verbatim, Words
from survsim.cli.flags import Drawing, File, Format, Of, Playing, Rules, Running, Set, Vary, text
from survsim.cli.inputs import overruled, scenario_from, subject_from, varied
from survsim.cli.page import Answer
from survsim.errors import InputError
from survsim.notation.names import capital, spaced
from survsim.publish.tables import percent, show

SWEEP_CHARTS, TUNING_CHARTS, SENSITIVITY_CHARTS = ("lines", "heat"), ("lines",), ("bars",)
_COLUMNS = {"alive": "Alive", "standing": "On their feet", "all_alive": "No deaths", "any_alive": "A survivor"}
_COLUMNS |= {"arrived": "Arrive", "mean": "Mean", "p10": "10% end by", "median": "Median", "p90": "90% end by"}


def sweep(
    *,
    file: File,
    vary: Vary = None,
    of: Of = None,
    rules: Rules = None,
    settings: Set = None,
    playing: Playing,
    running: Running,
    drawing: Drawing,
    format: Format = "table",
) -> None:
    """Run a scenario at every mix of some values.

    FILE may be a rule with no journey. CSV and JSON also hold every outcome, ending and count.
    Kinds of chart: lines, heat.

    \b
    Examples:
      survsim sweep crossing --vary "water.carried=8..24 gallons by 4"
      survsim sweep crossing --vary party.vigor=d4..d12 --vary party.count=2,4
      survsim sweep death-saves --vary start.failures=0..2 --of dead
    """
    from survsim.analysis.measures import Measure
    from survsim.api.sweep import sweep
    from survsim.publish.summaries import margin

    if not vary:
        raise InputError('say what to vary, as in --vary "water.carried=8..24 gallons by 4"')
    drawing.check(SWEEP_CHARTS, file)
    scenario = subject_from(file, rules, settings, varied(vary))
    with running.arguments() as arguments:
        frame = sweep(scenario, varied(vary), of, best=playing.asked, **arguments)
    facts, rows, measure = frame.attrs, frame.to_dict("records"), Measure(**frame.attrs["of"])
    drawing.save(frame)

    def shown(row: Row) -> Row:
        cells = {capital(facts["labels"][key]): row[key] for key in facts["keys"]}
        cells |= {"Alive": percent(row["alive"])} if "alive" in row else {}
        cells |= {"±": margin(row["low"], row["high"])} if facts["parties"] else {}
        for name in (name for name in (*_COLUMNS, measure.name) if name in row):
            is_share = measure.is_share if name == measure.name else name in facts["shares"]
            cells[_COLUMNS.get(name, spaced(name))] = percent(row[name]) if is_share else row[name]
        return cells

    how = reading.method(facts["parties"], facts["seed"], " a row")
    title = reading.title(scenario, settings, how)
    notes = [*overruled(settings, facts["keys"]), *facts["notes"]]
    Answer(title, lambda: [Table(list(map(shown, rows)))], lambda: rows, lambda: rows, notes).print(format)


def tune(
    *,
    file: File,
    vary: Annotated[str, text("--vary", shape="KEY", help="The dotted key to find a value for.")],
    between: Annotated[tuple[str, str], text(shape="LOW HIGH", help="The ends of the range to search.")],
    target: Annotated[str | None, text(shape="GOAL", help='As in 90% (the default) or "at most 2".')] = None,
    of: Of = None,
    step: Annotated[str | None, text(shape="SIZE", help="The step between the values tried.")] = None,
    prefer: Annotated[str | None, text(shape="END", help="least or most, of the values that meet it.")] = None,
    rules: Rules = None,
    settings: Set = None,
    playing: Playing,
    running: Running,
    drawing: Drawing,
    format: Format = "table",
) -> None:
    """Find the value of one key that meets a target.

    \b
    Examples:
      survsim tune crossing --vary water.carried --between "20 gallons" "50 gallons"
      survsim tune crossing --vary duration --between "2 days" "14 days" --of all_alive
    """
    from survsim.api.tune import tune
    from survsim.scenario.shell import flags

    drawing.check(TUNING_CHARTS, file)
    scenario = subject_from(file, rules, settings, [vary])
    if "=" in vary:
        raise InputError("--vary: tune takes a key alone, as in --vary water.carried. Give its range with --between.")
    with running.arguments() as arguments:
        tuning = tune(scenario, vary, between, target, of, step=step, prefer=prefer, best=playing.asked, **arguments)
    drawing.save(tuning)
    again = [Verbatim(f"Use it with: {flags({tuning.key: tuning.value})}")] if tuning.met and not tuning.is_idle else []
    Answer(
        reading.title(scenario, settings, reading.method(tuning.parties, tuning.seed, " to confirm")),
        page=lambda: [Words([tuning.sentence]), *again],
        data=tuning.to_dict,
        rows=lambda: [{name: value for name, value in tuning.to_dict().items() if name != "notes"}],
        notes=[*overruled(settings, [vary]), *tuning.notes],
    ).print(format)


def sensitivity(
    *,
    file: File,
    keys: Annotated[list[str] | None, Option("--vary", metavar="KEY", help="Move only this. May be repeated.")] = None,
    of: Of = None,
    rules: Rules = None,
    settings: Set = None,
    running: Running,
    drawing: Drawing,
    format: Format = "table",
) -> None:
    """Rank the knobs by how much they matter.

    Each is moved one step either way.

    \b
    Examples:
      survsim sensitivity crossing --parties 5000
      survsim sensitivity crossing --vary duration --vary water.carried
    """
    from survsim.analysis.measures import ALIVE, Measure
    from survsim.api.sensitivity import sensitivity
    from survsim.publish.summaries import margin
    from survsim.publish.words import amount, change

    drawing.check(SENSITIVITY_CHARTS, file)
    scenario = scenario_from(file, rules, settings, keys or ())
    with running.arguments() as arguments:
        frame = sensitivity(scenario, ",".join(keys) if keys else None, of or "alive", **arguments)
    drawing.save(frame)
    facts, rows, measure = frame.attrs, frame.to_dict("records"), Measure(**frame.attrs["of"])
    heading = "Points" if measure.is_share else "Change"

    def steps(row: Row) -> Iterator[Row]:
        """The knob's name heads its rows, and its key comes under that."""
        sides = [side for side in ("lower", "higher") if row[side] is not None]
        moves = [{"To": row[side], heading: change(row[f"{side}_effect"], measure.is_share)} for side in sides]
        label = facts["labels"][row["knob"]]
        yield {"Knob": capital(label), "From": row["value"], **moves[0]}
        if moves[1:] or label != row["knob"]:
            yield {"Knob": f"({row['knob']})" * (label != row["knob"]), **(moves[1] if moves[1:] else {})}

    def page() -> Iterator[Block]:
        margins = [row[name] for row in rows for name in ("lower_margin", "higher_margin") if show(row[name])]
        within = f", each within ±{margin(-max(margins), max(margins), measure.is_share)}" if facts["parties"] else ""
        value = amount(facts["value"], measure.is_share)
        stands = f"{value} survive" if measure == ALIVE else f"{measure.heading.lower()}: {value}"
        moved = [step for row in rows if row["effect"] for step in steps(row)]
        below = f" {'Points are' if measure.is_share else 'Below is'} the change in that{within}." if moved else ""
        yield Words([f"As it stands, {stands}.{below}"])
        yield Table(moved)
        idle = [facts["labels"][row["knob"]] for row in rows if not row["effect"]]
        yield Words([f"One step makes no difference to: {', '.join(idle)}."] if idle else [])

    title = reading.title(scenario, settings, reading.method(facts["parties"], facts["seed"], " a step"))
    Answer(title, page, lambda: rows, lambda: rows, facts["notes"]).print(format)
