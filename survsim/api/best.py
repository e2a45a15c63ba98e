"""How deadly a rule is for players who play it well."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from survsim.analysis.best.bench import choices_in
from survsim.analysis.best.choices import Choices, Choose
from survsim.analysis.best.conclusions import choice_map, verdicts
from survsim.analysis.best.play import Optimum, Searched, scenario_with
from survsim.analysis.best.writing import as_tactics, as_toml, as_words, said
from survsim.analysis.evaluate import Bench, Evaluation
from survsim.api.run import Precision, Progress, Rng, Source, as_bench, as_scenario
from survsim.api.shown import Drawn, as_html
from survsim.engine.exact.forward import ALLOWANCE
from survsim.errors import InputError, TooLargeError
from survsim.notation.names import listed
from survsim.publish import words
from survsim.scenario.scenario import Scenario

if TYPE_CHECKING:
    from survsim.publish.chart import Chart
    from survsim.publish.kinds import Kinds

_FIGURES = "name of method value low high as_written best_fixed fixed tactics tactics_value parties seed"
_SAID = "choose words always_right never_right sentence conclusions notes"


class BestPlay(Drawn):
    """`value` is the measure under best play: the true optimum if `method` is "exact".

    If it is "searched", `value` is what the best tactics found score on fresh parties, from `low` to `high`.
    `tactics` is their TOML, `words` says them, and `scenario` has them added.
    """

    def __init__(self, play: Optimum | Searched, bench: Bench) -> None:
        self._play, self._measure, choices = play, bench.of, play.choices
        self.name, self.of = choices.scenario.name, bench.of.name
        self.choose = {key: list(values) for key, values in choices.options.items()}
        self.method = "exact" if isinstance(play, Optimum) else "searched"
        fixed = play.planner.fixed[0] if isinstance(play, Optimum) else play.fixed
        played = [scenario_with(steps, choices) for steps in (play.steps, fixed)]
        if isinstance(play, Optimum):
            evaluation = replace(bench, method="exact").evaluate(played)
            self._own = _solved_if_it_can_be(choices.scenario, bench)
        else:
            evaluation = replace(bench, method="simulate").evaluate([*played, choices.scenario])
            self._own = evaluation
        tactics, kept_up = evaluation.estimates[:2]
        if (tactics.value - kept_up.value) * choices.scale < 0:  # on fresh parties, they were no better after all
            play.steps, tactics, played[0] = fixed, kept_up, played[1]
        self._outcomes = evaluation.curves[0].final_outcomes()
        self.scenario, self.tactics_value, self.best_fixed = played[0], tactics.value, kept_up.value
        self.value, self.low, self.high = tactics
        if isinstance(play, Optimum):
            self.value = self.low = self.high = _tidy(
                play.value if choices.scale > 0 else -play.value, bench.of.is_share
            )
        self.as_written = self._own.estimates[-1].value
        self.parties, self.seed = evaluation.parties, evaluation.seed
        self.fixed = {
            key: values[place] for (key, values), place in zip(self.choose.items(), fixed[0].sets, strict=True)
        }
        self.tables = as_tactics(play.steps, choices)  # the tactics, with dotted keys
        self.tactics, self.words = as_toml(self.tables), as_words(play.steps, choices)
        self.always_right, self.never_right, self._idle = verdicts(play)

    @property
    def sentence(self) -> str:
        what, value = self._measure.heading, self._shown(self.value)
        if self.method == "exact":
            return f"{what} under best play: {value}. No way of making these choices does better."
        margin = words.amount((self.high - self.low) / 2, self._measure.is_share).removesuffix("%")
        return f"{what} under the best tactics found: {value} (±{margin}). Perfect play may do better."

    @property
    def conclusions(self) -> list[str]:
        """What skill is worth, and which choices are no choice."""
        return [self._skill(), *self._verdicts()]

    @property
    def notes(self) -> tuple[str, ...]:
        notes = list(self._play.choices.scenario.notes)
        if self.method == "exact" and self._own.parties:
            notes.append(f"The figure as written is simulated: {words.method(self._own.parties, self._own.seed)}.")
        stays = self._outcomes["still out"] + self._outcomes["turned back"]
        if self.scenario.journey.can_arrive and self.of != "arrived" and stays > self._outcomes["arrived"]:
            notes.append(
                f"With these tactics only {words.amount(self._outcomes['arrived'], True)} of parties arrive. "
                'To have them play to get there, measure "arrived".'
            )
        return tuple(notes)

    def rows(self) -> list[dict[str, Any]]:
        """Each way to play, with what it scores."""
        scores = {"As written": self.as_written, f"Always {said(self.fixed)}": self.best_fixed}
        scores |= {"The tactics below": self.tactics_value} | (
            {"Best play": self.value} if self.method == "exact" else {}
        )
        return [{"Played": name, self._measure.heading: self._shown(value)} for name, value in scores.items()]

    def to_dict(self) -> dict[str, Any]:
        """The answer as JSON takes it."""
        return {name: getattr(self, name) for name in f"{_FIGURES} {_SAID}".split()} | {"version": version("survsim")}

    def __repr__(self) -> str:
        return "\n".join([self.sentence, *self.conclusions, "", *self.words])

    def _repr_html_(self) -> str:
        return as_html("best", self)

    def _charts(self) -> "Kinds":
        return {"map": self._map}

    def _map(self) -> "Chart":
        from survsim.publish.chart import Chart
        from survsim.publish.choices import choice_map as drawn

        feature, days, levels, cells, names = choice_map(self._play)
        name = f"{feature.words.removeprefix('the ')}{f' ({feature.unit})' * bool(feature.unit)}" if feature else ""
        plot = drawn(("Day", days), (name[:1].upper() + name[1:], levels if feature else [""]), cells, names)
        which = "The best choice" if self.method == "exact" else "What the best tactics found choose"
        subtitle = (
            f"{which} at dawn, by day{f' and {feature.words}' if feature else ''}. Each cell shows the most common."
        )
        caption = words.caption(self.name, words.method(self.parties, self.seed))
        return Chart(self.name, subtitle, caption, f"{subtitle} {' '.join(self.words)}", plot)

    def _shown(self, value: float) -> str:
        return words.amount(value, self._measure.is_share)

    def _skill(self) -> str:
        gain, best_fixed = abs(self.value - self.best_fixed), self._shown(self.best_fixed)
        kept_up = f"keeping to {said(self.fixed)}"
        if gain < 1e-9:
            worth = (
                "Skill is worth nothing here: no play" if self.method == "exact" else "The search found no play that"
            )
            return f"{worth} does better than {kept_up} ({best_fixed})."
        amount = words.change(gain, self._measure.is_share).lstrip("+")
        amount = "under 0.1" if amount == "0.0" else f"{'at least about ' * (self.method != 'exact')}{amount}"
        return f"Skill is worth {amount}{' points' * self._measure.is_share} over {kept_up} ({best_fixed})."

    def _verdicts(self) -> Iterator[str]:
        is_exact = self.method == "exact"
        for key, value in self.always_right.items():
            choice = said({key: value})
            yield (
                f"Choosing {choice} is always right, so that is no decision."
                if is_exact
                else f"The tactics found always choose {choice}."
            )
        for key, values in self.never_right.items():
            choice = listed(said({key: value}) for value in values)
            yield f"Best play has no need of {choice}." if is_exact else f"The tactics found have no use for {choice}."
        yield from (f"It makes no difference what is chosen for {words.knob(key)}." for key in self._idle)


def best(
    scenario: Source,
    choose: Choose = None,
    of: str = "alive",
    *,
    least: bool | None = None,
    method: str = "auto",
    parties: int | None = None,
    rng: Rng = None,
    workers: int | None = None,
    cluster: Any = None,
    precision: Precision = None,
    progress: Progress | None = None,
) -> BestPlay:
    """The measure `of` for a party that makes the best choice each dawn, and a few tactics that come near it.

    `choose` is a tactic's key, such as "water.ration=none,half,full" or "rest", a list of those, or a dict of values by
    key. Left out, it is the choices that matter under the rules in play. `least` says whether less of the measure is
    better, as it is of deaths. `method` is "exact", "search", or "auto" for exact where the states fit.
    """
    scenario = as_scenario(scenario)
    bench = as_bench(method, parties, rng, workers, cluster, precision, progress).measuring(of, [scenario])
    bench = bench if least is None else replace(bench, of=bench.of._replace(is_wanted=not least))
    if not (choices := choices_in(scenario, choose, bench)):
        raise InputError(
            "no choice of rations, foraging or the rules' own makes a difference here. "
            'Say what the party may choose, such as "rest" or "pace=half,usual".'
        )
    return best_on(bench, choices)


def best_on(bench: Bench, choices: Choices, effort: float = 1) -> BestPlay:
    """`effort` is a share of the work that the full answer may take."""
    if bench.method != "simulate":
        try:
            return BestPlay(Optimum(choices, int(ALLOWANCE * effort)), bench)
        except TooLargeError:
            if bench.method == "exact":
                raise TooLargeError(
                    "This party has too many states for the true optimum. Choose among fewer values, or let it search "
                    "(on the command line, leave out --exact)."
                ) from None
    return BestPlay(Searched(choices, bench, effort), bench)


def _solved_if_it_can_be(scenario: Scenario, bench: Bench) -> Evaluation:
    with suppress(TooLargeError):
        return replace(bench, method="exact").evaluate([scenario])
    return replace(bench, method="simulate").evaluate([scenario])


def _tidy(value: float, is_share: bool) -> float:
    """Sums of floats leave dust at either end."""
    return min(1.0, max(0.0, round(value, 14))) if is_share else value + 0.0
