"""All that players choose before a game, and the page on which they do."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from typing import Any

from kippelino_sim.files.decks import load_deck
from kippelino_sim.files.players import FACES, Player, known_players, player_named, remember, stored_player
from kippelino_sim.files.records import name_key
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.limits import SEATS
from kippelino_sim.model.moves import HouseRules
from kippelino_sim.model.text import (
    N_,
    _,
    is_unnamed,
    shown_deck_name,
    shown_name,
    unnamed_player,
)
from kippelino_sim.model.tower import HandSetting, MatchSetup, Mode, Seat, TowerFile
from kippelino_sim.render import icons
from kippelino_sim.rules import DAILY_DECK, daily_seed
from kippelino_sim.viewer.widgets import (
    HEADING,
    MUTED,
    SMALL,
    Button,
    Choice,
    Column,
    Gap,
    Panel,
    Row,
    Text,
    TextField,
    Widget,
)

Action = Callable[[], object]

WIDTH = 900.0
_MOST_WAITING = 5  # faces beside the table; the others come back by their names
_HAND_NAMES = {"practice": N_("Practice"), "normal": N_("Normal"), "shaky": N_("Shaky")}
HANDS: dict[HandSetting, str] = {
    "practice": N_("Practice: a steady hand, undo, hints and a view of the balance."),
    "normal": N_("Normal: a careful adult's hand, and no aids."),
    "shaky": N_("Shaky: the hand trembles, so pick your moment."),
}
_HELPER = N_(
    "Child's helper: discs snap to their spots, an outline shows the place, and pictures teach a turn."
)
_MODES: dict[Mode, str] = {"team": N_("Build as a team"), "versus": N_("Play against each other")}
_BUILDER_NOTES = {
    "beginner": N_("The computer, at its very first game"),
    "novice": N_("The computer, after a few games"),
    "steady": N_("The computer, as a careful adult"),
    "veteran": N_("The computer, once it has learned this deck"),
    "expert": N_("The computer, at its best"),
    "stacker": N_("One habit: every card square over the plate"),
    "centrer": N_("One habit: each pair centred over the plate"),
    "straddler": N_("One habit: each pair astride the plate's centre"),
    "seesaw": N_("One habit: cards jut out to either side in turn"),
}


@dataclass
class Choices:
    """A game as it is set up so far. A person's name may be empty, and `deal` is empty for a new shuffle."""

    deck: Deck
    mode: Mode = "team"
    seats: list[Seat] = field(default_factory=lambda: [Seat("", hand="practice")])
    first_seat: int = 0
    minus_point_limit: int = 3
    rules: HouseRules = field(default_factory=HouseRules)
    deal: str = ""
    last_seed: int | None = None
    faces: list[str] = field(default_factory=list)  # of each seat

    def __post_init__(self) -> None:
        """People are as they were last set, in whichever game."""
        if self.faces:
            return
        for number, name in enumerate(self.names()):
            self.faces.append(player_named(name).face)
            if not self.seats[number].builder and (known := stored_player(name)):
                self.seats[number] = as_typed(known.seat)

    @staticmethod
    def as_in(tower: TowerFile) -> "Choices":
        """The same company at the same table, with a new shuffle."""
        if not tower.match:
            return Choices(tower.deck)
        setup = tower.match.setup
        seats, limit = list(map(as_typed, setup.seats)), setup.minus_point_limit
        return Choices(tower.deck, setup.mode, seats, setup.first_seat, limit, tower.rules, "", setup.seed)

    def for_day(self, day: date) -> "Choices":
        """The same company at the deal of the day."""
        deal = str(daily_seed(day))
        return Choices(
            load_deck(DAILY_DECK), "team", list(self.seats), self.first_seat, deal=deal, faces=self.faces
        )

    @property
    def fewest_seats(self) -> int:
        return 2 if self.mode == "versus" else 1

    def set_mode(self, mode: Mode) -> None:
        if mode != self.mode:
            self.mode, self.rules = mode, replace(self.rules, holding=mode == "team")
        if len(self.seats) < self.fewest_seats:
            self.add_seat()

    def add_seat(self, player: Player | None = None) -> None:
        """A remembered player, or else a new one."""
        if len(self.seats) < SEATS:
            self.seats.append(player.seat if player else Seat("", hand=self.seats[0].hand))
            free = next(face for face in FACES if face not in self.faces)
            self.faces.append(player.face if player else free)

    def face(self, number: int) -> str:
        return icons.ROBOT if self.seats[number].builder else self.faces[number]

    def remember_people(self) -> None:
        """Raises CannotWrite."""
        for seat, name, face in zip(self.seats, self.names(), self.faces, strict=True):
            if not seat.builder:
                remember(Player(name, face, seat.hand, seat.helper))

    def remove_seat(self, number: int) -> None:
        del self.seats[number], self.faces[number]
        self.first_seat = 0 if number == self.first_seat else self.first_seat - (number < self.first_seat)

    def names(self) -> list[str]:
        """The seats' names, of which no two are the same."""
        names: list[str] = []
        for number, seat in enumerate(self.seats, start=1):
            name = seat.builder.capitalize() if seat.builder else seat.name.strip() or unnamed_player(number)
            names.append(f"{name} {number}" if name in names else name)
        return names

    def setup(self) -> MatchSetup:
        try:
            seed = int(self.deal) if self.deal.strip() else new_seed()
        except ValueError:
            raise BadInput(
                _("A deal is a whole number, such as 7. Leave it empty for a new shuffle.")
            ) from None
        seats = tuple(
            Seat(name, seat.builder) if seat.builder else replace(seat, name=name)
            for seat, name in zip(self.seats, self.names(), strict=True)
        )
        return MatchSetup(seats, self.mode, self.first_seat, self.minus_point_limit, seed)


class SetupPage:
    """The page on which a game is set up. It changes `choices` in place."""

    def __init__(self, choices: Choices, builders: Sequence[str], decks: list[Deck]) -> None:
        self.choices, self._decks = choices, decks
        self._known, self._shows_more = known_players(), False
        self._players: list[str | None] = [None, *builders]
        for number, seat in enumerate(choices.seats):
            if seat.builder not in self._players:
                self._change_seat(number, builder=None)
        self.use_deck(choices.deck)

    def use_deck(self, deck: Deck) -> None:
        self._shows_more |= deck != self.choices.deck
        self.choices.deck = deck
        if deck not in self._decks:
            self._decks.append(deck)

    def _change_seat(self, number: int, **changes: Any) -> None:
        self.choices.seats[number] = replace(self.choices.seats[number], **changes)

    def _change_rules(self, **changes: Any) -> None:
        self.choices.rules = replace(self.choices.rules, **changes)

    def _setter(self, name: str) -> Callable[[object], None]:
        return lambda value: setattr(self.choices, name, value)

    def _next_face(self, number: int) -> None:
        faces = self.choices.faces
        after = FACES.index(faces[number]) + 1
        faces[number] = next(face for face in FACES[after:] + FACES[:after] if face not in faces)

    def _rename(self, number: int, name: str) -> None:
        """Typing a remembered name brings that player back."""
        self._change_seat(number, name=name)
        for player in self._known:
            if name_key(player.name) == name_key(name):
                self._change_seat(number, hand=player.hand, helper=player.helper)
                self.choices.faces[number] = player.face

    def _leave(self, number: int) -> None:
        choices, name = self.choices, self.choices.names()[number]
        if not (seat := choices.seats[number]).builder:
            others = [each for each in self._known if name_key(each.name) != name_key(name)]
            self._known = [Player(name, choices.faces[number], seat.hand, seat.helper), *others]
        choices.remove_seat(number)

    def _joining_row(self) -> Row | None:
        choices = self.choices
        if len(choices.seats) >= SEATS:
            return None
        seated = set(map(name_key, choices.names()))
        waiting = [player for player in self._known if name_key(player.name) not in seated]
        buttons = [
            Button(
                shown_name(each.name),
                partial(choices.add_seat, each),
                icon=icons.face(each.face),
                tile=True,
                width=132,
            )
            for each in waiting[:_MOST_WAITING]
        ]
        return Row([Button(_("Add a player"), choices.add_seat, icon="add", tile=True, width=190), *buttons])

    def _toggle_more(self) -> None:
        self._shows_more ^= True

    def _seat_row(self, number: int) -> Row:
        choices, seat, hands = self.choices, self.choices.seats[number], list(HANDS)

        def change(**changes: Any) -> None:
            self._change_seat(number, **changes)

        def change_player(index: int) -> None:
            change(builder=self._players[index], name="" if seat.builder else seat.name)

        players = [shown_name(name.capitalize()) if name else _("Person") for name in self._players]
        settings: list[Widget] = [
            TextField(
                _("Name"),
                seat.name,
                partial(self._rename, number),
                None,
                _("Player {number}", number=number + 1),
                200,
                24,
            ),
            Choice(
                _("Hand"),
                [_(_HAND_NAMES[hand]) for hand in hands],
                hands.index(seat.hand),
                lambda n: change(hand=hands[n]),
                160,
            ),
            Button(
                _("Child's helper"),
                lambda: change(helper=not seat.helper),
                selected=seat.helper,
                face=("☑ " if seat.helper else "☐ ") + _("Child's helper"),
                width=210,
            ),
        ]
        if seat.builder:
            note = _BUILDER_NOTES.get(seat.builder, N_("A builder of your own"))
            settings = [Text(_(note), 16, MUTED, width=586, max_lines=1)]
        may_go = len(choices.seats) > choices.fewest_seats
        return Row(
            [
                Button(
                    _("Face"),
                    partial(self._next_face, number),
                    face="",
                    icon=icons.face(choices.face(number)),
                    size=21,
                    enabled=not seat.builder,
                ),
                Choice(_("Player"), players, self._players.index(seat.builder), change_player, 170),
                *settings,
                Gap(),
                Button(_("Remove"), partial(self._leave, number), face="", icon="close") if may_go else None,
            ]
        )

    def _number_row(
        self, label: str, least: int, most: int, value: int, change: Callable[[int], object]
    ) -> Row:
        numbers = sorted({*range(least, most + 1), value})
        choice = Choice(
            label, list(map(str, numbers)), numbers.index(value), lambda n: change(numbers[n]), 120
        )
        return Row([Text(label, 16, width=200, max_lines=2), Gap(), choice])

    def _table_column(self, choose_deck: Action) -> Column:
        choices = self.choices
        decks, last = [shown_deck_name(deck.name) for deck in self._decks], str(choices.last_seed)
        rows: dict[str, list[Widget]] = {
            _("Begins"): [
                Choice(
                    _("Begins"),
                    list(map(shown_name, choices.names())),
                    choices.first_seat,
                    self._setter("first_seat"),
                    380,
                )
            ],
            _("Deck"): [
                Choice(
                    _("Deck"),
                    decks,
                    self._decks.index(choices.deck),
                    lambda n: self.use_deck(self._decks[n]),
                    190,
                ),
                Button(_("Own file…"), choose_deck, width=182),
            ],
            _("Deal"): [
                TextField(_("Deal"), choices.deal, self._setter("deal"), None, _("A new shuffle"), 190, 20),
                Button(
                    _("Same again"),
                    lambda: self._setter("deal")(last),
                    enabled=choices.last_seed is not None,
                    width=182,
                ),
            ],
        }
        return Column(
            [Row([Text(label, 16, width=100, max_lines=1), *controls]) for label, controls in rows.items()]
        )

    def _rules_column(self) -> Column:
        choices, rules = self.choices, self.choices.rules
        holding = Choice(
            _("Holding"),
            (_("No"), _("Yes")),
            rules.holding,
            lambda n: self._change_rules(holding=bool(n)),
            120,
        )
        rows = [
            Row([Text(_("Holding the tower"), 16), Gap(), holding]),
            self._number_row(
                _("Adjustments a turn"), 0, 3, rules.adjustments, lambda n: self._change_rules(adjustments=n)
            ),
            self._number_row(
                _("Catches a turn"), 0, 5, rules.catches, lambda n: self._change_rules(catches=n)
            ),
            self._number_row(
                _("Minus points to end"), 1, 9, choices.minus_point_limit, self._setter("minus_point_limit")
            )
            if choices.mode == "versus"
            else None,
        ]
        return Column(rows, width=370)

    def panel(self, start: Action, back: Action, choose_deck: Action) -> Panel:
        choices, modes, more = self.choices, list(_MODES), self._shows_more
        mode = Choice(
            _("The game"),
            [_(words) for words in _MODES.values()],
            modes.index(choices.mode),
            lambda index: choices.set_mode(modes[index]),
            320,
        )
        people = [seat for seat in choices.seats if not seat.builder]
        notes = [words for hand, words in HANDS.items() if any(seat.hand == hand for seat in people)]
        notes += [_HELPER] * any(seat.helper for seat in people)
        rows = [
            Row([Text(_("Who is playing?"), HEADING, bold=True), Gap(), mode]),
            *map(self._seat_row, range(len(choices.seats))),
            self._joining_row(),
            Row([self._table_column(choose_deck), Gap(), self._rules_column()], from_top=True)
            if more
            else Column([Text(_(note), SMALL, MUTED, width=WIDTH) for note in notes], 2),
            Gap(2),
            Row(
                [
                    Button(_("Back"), back, icon="back"),
                    Button(_("More"), self._toggle_more, icon="more", selected=more),
                    Gap(),
                    Button(_("Start"), start, primary=True, width=240, size=22, icon="play"),
                ]
            ),
        ]
        # At the top, so that no control moves from under the pointer as the page grows.
        return Panel(rows, "top", WIDTH, (0, 8), gap=10, padding=24, modal=True, on_escape=back)


def new_seed() -> int:
    return random.randrange(1, 100_000)


def as_typed(seat: Seat) -> Seat:
    """A seat that was given no name has an empty field again."""
    return replace(seat, name="") if is_unnamed(seat.name) else seat
