"""A strategy in words that a person could follow at a table."""

from kippelino_sim.game.strategy import Strategy

_SHARES = {0.25: "a quarter of the way", 0.5: "halfway", 0.75: "three quarters of the way"}


def sentence(strategy: Strategy) -> str:
    """The rule as one sentence, with a clause for each step of a turn."""
    middle = "balance point" if strategy.weighs else "middle"
    clauses = [_discs(strategy, middle), _aim(strategy, middle), _turn(strategy), *_feel(strategy)]
    text = "; ".join(clauses)
    return f"{text[0].upper()}{text[1:]}."


def _way(share: float) -> str:
    return _SHARES.get(share, f"{share:.0%} of the way")


def _between(start: str, end: str, share: float) -> str:
    if share in (0, 1):
        return end if share else start
    if share > 0.5:
        start, end, share = end, start, 1 - share
    return f"the place {_way(share)} from {start} to {end}"


def _last(strategy: Strategy, noun: str) -> str:
    return f"the last {noun}" if strategy.levels == 1 else f"the last {strategy.levels} {noun}s"


def _discs(strategy: Strategy, middle: str) -> str:
    when = "" if strategy.preloads else "once the board is down, "
    if not strategy.pull:
        return f"{when}put the discs on the centres of their spots"
    far = (
        "but leave them clearly on their spots"
        if strategy.pull == 1
        else f"{_way(strategy.pull)} to the limit"
    )
    if strategy.square:
        return f"{when}pull both discs toward the board's long centre line, {far}"
    wide = f", keeping them {'fairly ' * (strategy.spread < 1)}wide apart" if strategy.spread else ""
    return f"{when}pull both discs toward the board's {middle}, {far}{wide}"


def _aim(strategy: Strategy, middle: str) -> str:
    point = _between(
        f"the point between the discs nearest the {middle}", "the discs' midpoint", strategy.centred
    )
    axis = _between("the plate's centre", f"the centre of {_last(strategy, 'pair')}", 1 - strategy.upright)
    if strategy.on_pair == 1:
        target = f"on the pair below, as near as you can to {axis}"
    elif strategy.on_pair:
        target = f"{_way(1 - strategy.on_pair)} from the pair below to {axis}"
    else:
        target = f"over {axis}"
    if 0 < strategy.gap < 1:
        return f"from {point}, go {_way(1 - strategy.gap)} to the {middle}, and set that {target}"
    return f"set {point if strategy.gap else f'the {middle}'} {target}"


def _turn(strategy: Strategy) -> str:
    if strategy.square:
        return "lay the board square to the plate"
    if not strategy.turns:
        return "lay the board lengthwise along the pair below"
    toward, away = "toward that pair's farther disc", f"away from {_last(strategy, 'board')}"
    if strategy.counter in (0, 1):
        side = away if strategy.counter else toward
    elif strategy.counter == 0.5:
        side = f"{toward} and {away}"
    else:
        first, second = (away, toward) if strategy.counter > 0.5 else (toward, away)
        side = f"{first}, or in doubt {second}"
    line = "along" if not strategy.swing else "roughly along" if strategy.swing < 1 else "out over"
    return f"let the heavy side jut {line} the pair below, {side}"


def _feel(strategy: Strategy) -> list[str]:
    push = f"{strategy.nudge_mm:g} mm past where it balances"
    if strategy.nudges:
        return [f"hold the tower, and if a level gives, push it back {push}"]
    return [f"if a board leans, push it back {push}"] if strategy.adjusts else []
