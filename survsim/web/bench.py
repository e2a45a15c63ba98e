"""Each tool, as the command line answers it."""

from collections.abc import Callable
from typing import Any, cast

from survsim.analysis.evaluate import Meter
from survsim.answers import reading
from survsim.answers.best import chosen, figures, played
from survsim.answers.blocks import Block, Tight, Words
from survsim.answers.findings import as_rows, audited
from survsim.answers.journeys import compared, counted, ran
from survsim.api.audit import as_audited, audit_as
from survsim.api.best import best
from survsim.api.compare import USUAL_RULES, compare
from survsim.api.run import as_bench, results_of
from survsim.api.story import story
from survsim.api.tune import tune
from survsim.errors import InputError
from survsim.rules import catalog
from survsim.scenario.scenario import Scenario
from survsim.web import choices, offers, pins
from survsim.web.question import Question
from survsim.web.reply import Log, Picture, Reply


def scenario_of(question: Question) -> Scenario:
    """The journey as it is played, with the house rule if there is one."""
    if question.way == "journey":
        return question.scenario()
    base, (_, mine) = _beside_the_book(question)
    return base.with_rules(mine)


def _beside_the_book(question: Question) -> tuple[Scenario, tuple[str, str]]:
    """The journey, its rules by the book, and its rules with the house rule."""
    if question.journey is None:
        raise InputError("this needs a journey. Choose one to play the rule on.")
    catalog.ruleset(question.written())  # its own faults are told first, with no word of the journey
    name = question.journey.name + " journey" * (question.journey.file == question.file)
    base = question.journey.model_copy(update={"name": name}).scenario()
    book = question.named(question.option("book") or "") or "+".join(base.rules)
    return base, (book, question.written() if question.option("how") == "instead" else f"{book}+{question.written()}")


def _running(question: Question, meter: Meter, method: str = "simulate") -> dict[str, Any]:
    how = {"method": method, "parties": question.parties} if question.parties else {"method": "exact"}
    return how | {"rng": question.seed, "progress": meter, "workers": 1}


def _odds(question: Question, meter: Meter) -> Reply:
    if question.way == "rule":
        base, rules = _beside_the_book(question)
        return _comparison(question, meter, base, list(rules))
    scenario = question.scenario()
    if question.pins:
        return _comparison(question, meter, scenario, None, pins.named(question, scenario))
    (result,) = results_of(as_bench(**_running(question, meter)).evaluate([scenario]))
    title = reading.title(scenario, None, reading.method(result.parties, result.seed))
    of = None if question.option("of") == "alive" else question.option("of")
    blocks = list(ran(result, Picture(), of=of))
    lead = " ".join(cast(Words, blocks[0]).lines)
    return Reply(
        title, blocks, result.survival_rows(), result.notes, result, lead, of=of, later=lambda: counted(result)
    )


def _compare(question: Question, meter: Meter) -> Reply:
    scenario = scenario_of(question)
    usual = None if scenario.data.get("variants") else ",".join(USUAL_RULES)
    return _comparison(question, meter, scenario, question.named(question.option("rules") or "") or usual)


def _comparison(
    question: Question, meter: Meter, scenario: Scenario, rules: Any, several: dict[str, Scenario] | None = None
) -> Reply:
    of = question.option("of") or "alive"
    found = compare(several or scenario, rules=rules, of=of, **_running(question, meter))
    title = reading.title(scenario, None, reading.method(found.parties, found.seed, " each"), rules=rules is None)
    assumed = {"rules": rules} if isinstance(rules, str) else {}
    lead = f"{found.verdicts[0]}." if len(found.verdicts) == 1 else ""
    return Reply(title, list(compared(found, Picture())), found.rows(), found.notes, found, lead, assumed)


def _tune(question: Question, meter: Meter) -> Reply:
    scenario, option = scenario_of(question), question.option
    asked = choices.tuned(scenario, option("vary"))
    if option("low") or option("high"):
        del asked["step"]  # it suits only the slider's own ends
    asked |= {name: typed for name in ("low", "high", "step") if (typed := option(name))}
    ends, step = (asked["low"], asked["high"]), asked.get("step") or None
    tuning = tune(scenario, asked["vary"], ends, option("target"), option("of"), step=step, **_running(question, meter))
    title = reading.title(scenario, None, reading.method(tuning.parties, tuning.seed, " to confirm"))
    blocks: list[Block] = [Words([tuning.sentence]), *offers.of_tuning(question, tuning)]
    row = {name: value for name, value in tuning.to_dict().items() if name != "notes"}
    return Reply(title, blocks, [row], tuning.notes, tuning, tuning.sentence, asked)


def _best(question: Question, meter: Meter) -> Reply:
    scenario = scenario_of(question)
    keys = [key.strip() for key in (question.option("choose") or "").split(";") if key.strip()]
    play = best(scenario, keys or None, question.option("of") or "alive", **_running(question, meter, "auto"))
    how = reading.method(play.parties, play.seed, " to score the tactics")
    title = reading.title(scenario, None, chosen(play), how)
    blocks = [*played(play), *offers.of_play(question, play)]
    return Reply(title, blocks, [figures(play)], play.notes, play, play.sentence)


def _audit(question: Question, _: Meter) -> Reply:
    origin = [question.file]  # as the commands in a saved answer name it
    if question.way == "journey":
        scenario = question.scenario()
    elif question.journey is None:
        scenario, origin = as_audited(question.written()), ["crossing", "--rules", question.file]
    else:
        base, (_book, mine) = _beside_the_book(question)
        scenario, origin = base.with_rules(mine), [str(base.path), "--rules", mine]
    found = audit_as(scenario, question.seed, origin)
    title = reading.title(found.scenario, None, f"Searched with seed {found.seed}.")
    trials = (offers.of_finding(question, found.scenario, finding) for finding in found.findings)
    blocks = [Tight([*one.blocks, *next(trials)]) if isinstance(one, Tight) else one for one in audited(found)]
    return Reply(title, blocks, as_rows(found), found.notes)


def _story(question: Question, _: Meter) -> Reply:
    scenario = scenario_of(question)
    told = story(scenario, question.option("luck") or "typical", question.seed)
    return Reply(
        reading.title(scenario, None, told.caption), [Log(told)], [one._asdict() for one in told.lines], told.notes
    )


TOOLS: dict[str, Callable[[Question, Meter], Reply]] = {
    "odds": _odds,
    "compare": _compare,
    "tune": _tune,
    "best": _best,
    "audit": _audit,
    "story": _story,
}
