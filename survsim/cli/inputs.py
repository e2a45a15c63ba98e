"""From what was typed to scenarios, changes and safe places to write."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from survsim.errors import InputError, hint
from survsim.notation.names import find

if TYPE_CHECKING:
    from survsim.analysis.subjects import Subject
    from survsim.scenario.scenario import Scenario


def scenario_from(
    file: str, rules: str | None = None, settings: Iterable[str] | None = None, varying: Iterable[str] = ()
) -> "Scenario":
    return as_asked(_read(file), rules, settings, varying)


def subject_from(file: str, rules: str | None, settings: Iterable[str] | None, varying: Iterable[str]) -> "Subject":
    """A scenario, or else a rule with no journey."""
    from survsim.api.lasts import rule_names
    from survsim.api.run import is_rules
    from survsim.api.sweep import as_subject
    from survsim.scenario.scenario import examples

    is_rule = is_rules(file) if is_file(file) else find(file, rule_names()) and not find(file, examples())
    if rules is None and is_rule:
        return as_subject(file).set(changes(settings))
    return scenario_from(file, rules, settings, varying)


def as_asked(
    scenario: "Scenario", rules: str | None, settings: Iterable[str] | None, varying: Iterable[str] = ()
) -> "Scenario":
    """The scenario after --rules and --set. The first says which rules are played, so no key may add another."""
    from survsim.scenario.turning import check_in_play, is_knob

    asked = changes(settings)
    if rules is not None:
        if "," in rules and not is_file(rules):
            raise InputError('--rules: join rules that act together with "+". Only `compare` takes a list with commas.')
        scenario = scenario.with_rules(rules)
        for key in filter(is_knob, [*asked, *varying]):
            check_in_play(key, list(scenario.rules))
    return scenario.set(asked) if asked else scenario


def _read(file: str) -> "Scenario":
    from survsim.scenario.scenario import example, examples, load

    path = Path(os.path.expanduser(file))
    if not is_file(file) and file in [f"{name}.toml" for name in examples()]:
        raise InputError(f'{file}: no such file. For the example that ships, write "{path.stem}".')
    if is_file(file) or path.suffix or os.sep in file:
        return load(path)
    if name := find(file, examples()):
        return example(name)
    known = [*examples(), *(other.name for other in Path().glob("*.toml"))]
    offer = hint(f"{file}.toml" if f"{file}.toml" in known else file, known)
    raise InputError(f"{file}: no such file or shipped example. {offer}")


def is_file(file: str) -> bool:
    """A pipe counts too."""
    path = os.path.expanduser(file)
    return os.path.exists(path) and not os.path.isdir(path)


def changes(settings: Iterable[str] | None) -> dict[str, Any]:
    """In the order typed. Of two values for one key, the later stands."""
    if not settings:
        return {}
    from survsim.scenario.overrides import dotted, leaves, parse_setting, spelling

    latest: dict[tuple[str, ...], tuple[str, Any]] = {}
    for path, value in (leaf for key, typed in map(parse_setting, settings) for leaf in leaves({key: typed})):
        latest.pop(spelling(path), None)
        latest[spelling(path)] = dotted(path), value
    return dict(latest.values())


def overruled(settings: Iterable[str] | None, varying: Iterable[str]) -> list[str]:
    """A note of what --set gives that --vary replaces."""
    from survsim.scenario.notes import Unused
    from survsim.scenario.overrides import leaves, spelling

    def spelled(key: str) -> set[tuple[str, ...]]:
        return {spelling(path) for path, _ in leaves({key: 0})}

    replaced = {path for key in varying for path in spelled(key)}
    return Unused.of(
        "from --set, since --vary replaces it", (key for key in changes(settings) if spelled(key) & replaced)
    )


def varied(settings: Iterable[str] | None) -> dict[str, str]:
    axes: dict[str, str] = {}
    for setting in settings or ():
        key, equals, values = (part.strip() for part in setting.partition("="))
        if not (key and equals):
            raise InputError(f'--vary: "{setting}" is not KEY=VALUES, as in party.vigor=d6,d8,d10')
        if key in axes:
            raise InputError(f"--vary: {key} is given twice. List its values once, with commas.")
        axes[key] = values
    return axes


def check_target(target: str | None, *sources: str) -> None:
    """Refuse, before any work is done, a file that cannot be written or that is one of those being read."""
    if target is None:
        return
    from survsim.publish.files import check_folder

    path = os.path.expanduser(target)
    check_folder(path)
    if os.path.isdir(path):
        raise InputError(f'cannot write "{target}": it is a folder')
    if is_file(path) and any(is_file(one) and os.path.samefile(path, os.path.expanduser(one)) for one in sources):
        raise InputError(f'cannot write "{target}": it is the file being read')
