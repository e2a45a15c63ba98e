"""Dice as an amount, where other rollers' notation looks like a comparison or a division."""

from survsim.rule.written.nodes import COMPARISONS, NUMBER, Node, apply, constant, is_rolled, walk


def as_amount(node: Node) -> Node:
    """ "6d6>=6" counts the dice that succeed. In brackets it stays 1 or 0."""
    if not _is_bare_comparison(node):
        return node
    dice, target = node.args
    if dice.op != "dice" or dice.value or is_rolled(target) or dice.args[0] == constant(1):
        return node
    return apply("successes", NUMBER, *dice.args, target, value=node.op)


def doubt_about(node: Node) -> str:
    """Why this amount could mean two things, and what to write. Empty if it cannot."""
    if any(_is_dice_after_slash(part) for part in walk(node)):
        return (
            "it could be a loss on a success and on a failure, or a division. For the first, give each amount under "
            '`success` and `failure`. To divide, put the dice in brackets, as in "12 / (1d6)".'
        )
    if not _is_bare_comparison(node):
        return ""
    brackets = 'For 1 or 0 by the total, put it in brackets, as in "(2d6 >= 7)".'
    counted = as_amount(node)
    pools = [part for part in walk(node.args[0]) if part.op == "dice"]
    if counted.op == "successes":
        _, sides, target = counted.args
        is_fixed = sides.op == target.op == "value" and not counted.from_knob
        if is_fixed and target.value > sides.value:
            return f"it counts the dice that succeed, and a d{sides.value} never shows {target.value}. {brackets}"
    elif node.args[0].op == "dice" and "!" in node.args[0].value:
        return (
            "it could be a die that explodes on those faces, or one compared with a number. A die explodes on its top "
            f'face, as in "1d6!". {brackets}'
        )
    elif any(pool.args[0] != constant(1) for pool in pools):
        return f'it could count the dice that succeed, or compare their total. To count, write "6d6>=5". {brackets}'
    return ""


def _is_bare_comparison(node: Node) -> bool:
    return node.op in COMPARISONS and not node.bracketed and is_rolled(node.args[0])


def _is_dice_after_slash(node: Node) -> bool:
    return (
        node.op == "/"
        and node.args[0].op in ("value", "dice")
        and node.args[1].op == "dice"
        and not node.args[1].bracketed
    )
