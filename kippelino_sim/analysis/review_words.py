"""A review in a family's words. It counts in levels, and gives directions as seen from the front."""

import math
from typing import NamedTuple

from kippelino_sim.analysis.review import Mistake, Review, Tip
from kippelino_sim.analysis.story import TowerStory
from kippelino_sim.model.deck import Point
from kippelino_sim.model.moves import Adjust, Concede, LetGo, PlaceBoard, PlaceDisc
from kippelino_sim.model.pieces import board_indices
from kippelino_sim.model.text import N_, _, format_number
from kippelino_sim.model.tower import Step

_WAYS = (
    N_("to the right"),
    N_("to the back right"),
    N_("to the back"),
    N_("to the back left"),
    N_("to the left"),
    N_("to the front left"),
    N_("to the front"),
    N_("to the front right"),
)
_CAUSES = {  # each begins a sentence of the story
    PlaceBoard: N_("When level {level} was laid"),
    PlaceDisc: N_("When a disc went on level {level}"),
    Adjust: N_("When level {level} was pushed"),
    LetGo: N_("When the hand let go of level {level}"),
    Concede: N_("When play stopped at level {level}"),
}


class Why(NamedTuple):
    question: str
    text: str


def answers(review: Review) -> tuple[Why, ...]:
    """Three for a tower that fell or leans, and two for one that stands level."""
    if review.outcome == "standing":
        return (
            Why(_("What happened?"), _how_it_stands(review)),
            Why(_("What was the closest call?"), _closest_call(review)),
        )
    saving = _("What would have saved it?") if review.collapse else _("What would have kept it straight?")
    return (
        Why(_("What happened?"), " ".join(_events(review))),
        Why(_("Which move was the mistake?"), _mistake(review)),
        Why(saving, _mend(review)),
    )


def told(story: TowerStory) -> str:
    """The whole story, where there is no film to go with it."""
    return " ".join([losing_sentence(story), *([better_sentence(story)] if story.better else [])])


def losing_sentence(story: TowerStory) -> str:
    """The story's first part. A lean that the tower survived is called that, and has no direction."""
    steps, way = story.steps, _way(story.toward_deg)
    step = steps[story.move - 1]
    if step.move is None:
        return _("The tower fell {way}.", way=way) if story.fell else _("The tower leans {way}.", way=way)
    cause = _(_CAUSES[type(step.move)], level=story.level)
    if not story.fell:
        return _("{cause}, the tower came to lean {way}.", cause=cause, way=way)
    if story.move == len(steps):
        return _("{cause}, the tower fell {way}.", cause=cause, way=way)
    if step.held:
        return _("{cause}, only the hand kept the tower up, and then it fell {way}.", cause=cause, way=way)
    if step.outcome == "leaning":
        return _("{cause}, the tower leaned but stayed up, and later it fell {way}.", cause=cause, way=way)
    return _("{cause}, the tower got too wobbly, and later it fell {way}.", cause=cause, way=way)


def better_sentence(story: TowerStory) -> str:
    """The story's second part."""
    better, level = story.better, story.level
    if not story.better_tower:
        return _("No better move was found.")
    if isinstance(better, Adjust) and isinstance(story.steps[story.move - 1].move, PlaceBoard):
        way = _length_and_way(better.by_mm)[1]
        change = _(
            "Before laying level {top}, push level {level} {way}", top=level, level=better.level, way=way
        )
    elif isinstance(better, Adjust):
        change = _("Push level {level} {way}", level=better.level, way=_length_and_way(better.by_mm)[1])
    elif isinstance(better, LetGo):
        change = _("Just let go")
    elif isinstance(better, PlaceDisc):
        change = _("Put the disc here")
    elif story.shift_mm:
        change = _("Lay level {level} further {way}", level=level, way=_length_and_way(story.shift_mm)[1])
    else:
        placed = story.better_tower.build.saved_steps[story.move - 1].placed
        change = _("Lay level {level} like this", level=len(board_indices(placed)))
    if story.better_tower.build.saved_steps[-1].outcome == "leaning":
        return _("{change}, and the tower leans but stays up.", change=change)
    return _("{change}, and the tower stands.", change=change)


def _way(toward_deg: float) -> str:
    return _(_WAYS[round(toward_deg / 45) % 8])


def _length(length_mm: float) -> str:
    return (
        format_number(length_mm, ".2f") if length_mm < 0.1 else format_number(round(length_mm, 1))
    ) + " mm"


def _length_and_way(by_mm: Point) -> tuple[str, str]:
    return _length(math.hypot(*by_mm)), _way(math.degrees(math.atan2(by_mm[1], by_mm[0])))


def _top_board(review: Review, move: int) -> int:
    return max((each.level for each in review.moves[:move]), default=review.boards)


def _how_it_stands(review: Review) -> str:
    if not review.boards:
        return _("No card has been laid yet.")
    if review.complete:
        return _("Every card went on, and the tower stands.")
    return _("The tower stands, up to level {level}.", level=review.boards)


def _closest_call(review: Review) -> str:
    call = review.closest_call
    if not call:
        return _("There was none, as no card was let go.")
    top, way = _top_board(review, call.move), _way(call.toward_deg)
    if call.margin_mm <= 0:
        tip = _tip(review, Tip(call.move, call.level, call.toward_deg))
        return " ".join([tip, _("The tower was straight again later.")])
    if top == call.level:
        return _(
            "Level {level} was {length} from tipping {way} while it was on top.",
            level=top,
            length=_length(call.margin_mm),
            way=way,
        )
    return _(
        "With level {top} on top, level {level} was {length} from tipping {way}.",
        top=top,
        level=call.level,
        length=_length(call.margin_mm),
        way=way,
    )


def _tip(review: Review, tip: Tip) -> str:
    top = _top_board(review, tip.move)
    if top == tip.level:
        return _(
            "Level {level} tipped {way} while it was on top.",
            level=tip.level,
            way=_way(tip.toward_deg),
        )
    return _(
        "With level {top} on top, level {level} tipped {way} with all that it carried.",
        top=top,
        level=tip.level,
        way=_way(tip.toward_deg),
    )


def _events(review: Review) -> list[str]:
    """Only the fall has the fall's direction. A tip that the tower survived is called a lean."""
    cause, collapse, story = review.cause, review.collapse, review.story
    assert story
    sentences, way = [], _way(story.toward_deg)
    if not collapse:
        if cause:
            sentences.append(_tip(review, cause))
            if cause.leaned_on:
                sentences.append(_("It came to lean on level {level}.", level=cause.leaned_on))
        return [*sentences, _("The tower leans, but no card has touched the table.")]
    last = next((tip for tip in review.tips if tip.move == max(len(review.moves), 1)), None)
    if cause and cause is not last:
        lean = N_("With level {top} on top, the tower came to lean, but it stayed up.")
        sentences.append(_(lean, top=_top_board(review, cause.move)))
    if last and last.level == review.boards:
        sentences.append(_("The top level gave way, and the tower fell {way}.", way=way))
    elif last:
        fall = N_("With level {top} on top, level {level} gave way, and the tower fell {way}.")
        sentences.append(_(fall, top=review.boards, level=last.level, way=way))
    else:
        slide = N_("With level {top} on top, the pieces slid apart, and the tower fell {way}.")
        sentences.append(_(slide, top=review.boards, way=way))
    if collapse.touched == "table":
        return [*sentences, _("Level {level} touched the table.", level=collapse.level)]
    return [*sentences, _("Level {level} touched the bottom plate.", level=collapse.level)]


def _mistake(review: Review) -> str:
    if not review.moves:
        return _("This tower was let go all at once, so it has no moves.")
    if not (mistake := review.costliest):
        return _("None. Nothing clearly better was there to be played.")
    sentences = [_what_was_played(mistake), _better(mistake)]
    if mistake.better_margin_mm > 0:
        sentences.append(_("That leaves {length} to spare.", length=_length(mistake.better_margin_mm)))
    return " ".join(sentences)


def _what_was_played(mistake: Mistake) -> str:
    if mistake.played == "adjust":
        return _("The mistake was the push that level {level} was given.", level=mistake.level)
    if mistake.played == "disc":
        return _("The mistake was a disc on level {level}.", level=mistake.level)
    if mistake.played == "board":
        return _("The mistake came when level {level} was laid.", level=mistake.level)
    return _("The mistake was letting go of the tower at level {level}.", level=mistake.level)


def _better(mistake: Mistake) -> str:
    better = mistake.better
    if mistake.shift_mm:
        length, way = _length_and_way(mistake.shift_mm)
        return _("It would have been safer {length} further {way}.", length=length, way=way)
    if isinstance(better, Adjust):
        length, way = _length_and_way(better.by_mm)
        return _(
            "It was better to push level {level} {way} first, by {length}.",
            level=better.level,
            way=way,
            length=length,
        )
    if isinstance(better, LetGo):
        return _("It was better to let go of the tower as it was.")
    if isinstance(better, PlaceBoard) and mistake.played != "board":
        return _("It was better to leave the tower alone, and lay the next card.")
    if isinstance(better, PlaceBoard):
        return _("It would have been safer placed and turned another way.")
    return _("There was a safer place for it.")


def _mend(review: Review) -> str:
    if not (mend := review.mend):
        return _("No small change to one level was found that does.")
    length, way = _length_and_way(mend.by_mm)
    if mend.level == review.boards:
        change = _("Lay level {level} further {way}, by {length}.", level=mend.level, way=way, length=length)
    else:
        change = _(
            "Lay level {level} and all above it further {way}, by {length}.",
            level=mend.level,
            way=way,
            length=length,
        )
    if mend.leans:
        result = _("We played it that way. The tower still tipped, but it only leaned, and nothing fell.")
    else:
        result = _("We played it that way, and the tower ended straight.")
    return f"{change} {result}"


def millimetres(length_mm: float) -> str:
    return format_number(length_mm, ".1f").replace("-", "−")


def describe_move(step: Step, player: str | None) -> str:
    """In whole sentences."""
    level, name = len(board_indices(step.placed)), player or _("The builder")
    match step.move:
        case PlaceBoard():
            card = step.placed[board_indices(step.placed)[-1]].board_id
            deed = _("{name} lays card {card} as level {level}.", name=name, card=card, level=level)
        case PlaceDisc():
            deed = _("{name} puts a disc on level {level}.", name=name, level=level)
        case Adjust(level=adjusted):
            deed = _("{name} adjusts level {level}.", name=name, level=adjusted)
        case LetGo():
            deed = _("{name} lets go.", name=name)
        case Concede():
            deed = _("{name} gives up.", name=name)
        case None:
            return _("This is a free build, let go all at once.")
    return " ".join([deed, _("A hand holds the tower.")]) if step.held else deed
