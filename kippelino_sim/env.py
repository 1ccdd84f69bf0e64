"""Kippelino as a Gymnasium environment, in which a turn is a step. docs/python-api.md describes it."""

import math
from dataclasses import replace
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

import kippelino_sim.notebook  # noqa: F401 (it registers how values are shown)
from kippelino_sim.arguments import DeckSource, as_deck
from kippelino_sim.game.hand import Hand
from kippelino_sim.game.match import Match
from kippelino_sim.game.player import NOVICE
from kippelino_sim.game.view import View
from kippelino_sim.model.deck import COLOURS, Deck
from kippelino_sim.model.errors import BadInput, wrong_kind
from kippelino_sim.model.geometry import board_rings
from kippelino_sim.model.moves import Concede, PlaceBoard
from kippelino_sim.model.pieces import pose_array
from kippelino_sim.model.text import how_to_install
from kippelino_sim.model.tower import MatchSetup, Seat, TowerFile

try:
    import gymnasium
    from gymnasium import spaces
except ModuleNotFoundError as error:
    if error.name != "gymnasium":
        raise
    raise ModuleNotFoundError(
        f"The environment needs the gym extra: {how_to_install('gym')}", name="gymnasium"
    ) from None

Observation = dict[str, Any]

TRIES = 10  # illegal actions in one turn, after which the tower is given up
_ACTION_SIZE = 7
_INSIDE = 1 - 1e-6  # of the reach, so that rounding never takes a disc off its spot
_PICTURE_PX = (640, 400)


class KippelinoEnv(gymnasium.Env[Observation, ArrayLike]):
    """One player builds one tower. The reward is 1 for each board that stands at the end of its turn."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 2}  # noqa: RUF012

    def __init__(
        self, deck: DeckSource = "classic", hand: Hand = NOVICE.hand, render_mode: str | None = None
    ) -> None:
        if not isinstance(hand, Hand):
            raise wrong_kind(hand, "hand", "a Hand")
        if render_mode is not None and not (isinstance(render_mode, str) and render_mode == "rgb_array"):
            raise wrong_kind(render_mode, "render_mode", '"rgb_array" or None')
        self.deck = as_deck(deck)
        self.render_mode = render_mode
        self.span_mm = _span_mm(self.deck)
        self.action_space = spaces.Box(-1, 1, (_ACTION_SIZE,), np.float32)
        self._boxes = _boxes(self.deck, self.span_mm)
        self.observation_space = cast(spaces.Space[Observation], spaces.Dict(dict(self._boxes)))
        # The seat's builder lends its hand to the agent, and finishes a turn that went wrong.
        self._finisher = replace(
            NOVICE, person=replace(NOVICE.person, hand_mm=hand.error_mm, hand_deg=hand.error_deg)
        )
        self._begun: Match | None = None
        self._tries_left = TRIES

    @property
    def view(self) -> View:
        """What a builder would see now."""
        return self._match.view

    @property
    def _match(self) -> Match:
        if self._begun is None:
            raise BadInput("there is no game yet; call reset() first")
        return self._begun

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Shuffle. A seed gives the deal and the hand errors of `build_tower` with that seed."""
        if seed is not None and not (isinstance(seed, int | np.integer) and seed >= 0):
            raise BadInput("must be a whole number, 0 or more", place="seed")
        if options is not None and not (isinstance(options, dict) and not options):
            raise BadInput("this environment has none", place="options")
        super().reset(seed=None if seed is None else int(seed))
        deal_seed = int(self.np_random.integers(2**63) if seed is None else seed)
        setup = MatchSetup((Seat("Agent", "agent"),), seed=deal_seed)
        self._begun = Match(self.deck, setup, record=False, builders={"agent": self._finisher})
        self._tries_left = TRIES
        return self._observation(), self._info("")

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Play one turn. An illegal action moves nothing, and costs one of the turn's tries."""
        match = self._match
        game = match.game
        if game.ending:
            raise BadInput("the game is over; call reset() for the next")
        standing = game.boards_standing
        move = self._move(_checked(action))
        if refusal := match.view.why_not(move):
            self._tries_left -= 1
            if not self._tries_left:
                match.play(Concede())
        else:
            self._tries_left = TRIES
            match.play(move)
            while match.view.needs in ("disc", "let_go"):  # a disc fell off, or the tower still moves
                match.play(match.builder_move())
        reward = float(game.boards_standing - standing)
        info = self._info(refusal.rule if refusal else "")
        return self._observation(), reward, game.ending is not None, False, info

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        from kippelino_sim.render.picture import picture

        return np.array(picture(self.deck, self.view.pieces, _PICTURE_PX))

    def to_tower(self) -> TowerFile:
        """The finished game, to save, review or replay."""
        if not self._match.game.ending:
            raise BadInput("a tower shows the pile's order, so it is given only once the game is over")
        return self._match.game.to_tower()

    def _move(self, action: NDArray[np.float64]) -> PlaceBoard:
        view = self.view
        middle_mm = pose_array(view.top_discs)[:, :2].mean(axis=0)
        discs_mm = (
            view.board.spot_mm(colour) + offset / max(1, math.hypot(*offset)) * self.deck.reach_mm * _INSIDE
            for colour, offset in zip(view.raven or (), action[3:].reshape(2, 2), strict=False)
        )
        return PlaceBoard(middle_mm + action[:2] * self.span_mm, action[2] * 180, tuple(map(tuple, discs_mm)))

    def _observation(self) -> Observation:
        """Made from the view alone, which hides the pile."""
        view = self.view
        ids = self.deck.ids
        boards = [piece for piece in view.pieces if piece.kind == "board"]
        levels = {piece.board_id: level for level, piece in enumerate(boards, start=1)}
        drawn = view.board.id if view.needs == "board" else None
        raven = (view.raven or ()) if drawn else ()
        seen = {
            "board": [board_id == drawn for board_id in ids],
            "raven": [[colour == each for each in COLOURS] for colour in raven],
            "spots": [view.board.spot_mm(colour) for colour in raven],
            "top_discs": [disc.at_mm for disc in view.top_discs],
            "boards": pose_array(boards),
            "discs": [piece.at_mm for piece in view.pieces if piece.kind == "disc"],
            "levels": [levels.get(board_id, 0) for board_id in ids],
            "boards_left": [view.boards_left],
            "tries_left": [self._tries_left],
        }
        return {key: _filled(box, seen[key]) for key, box in self._boxes.items()}

    def _info(self, rule: str) -> dict[str, Any]:
        game = self._match.game
        return {"illegal": rule, "ending": game.ending or "", "boards_standing": game.boards_standing}


def _span_mm(deck: Deck) -> float:
    """No board's centre can be further than this from a disc that it covers part of."""
    corners_mm = (corner for board in deck.boards for corner in board_rings(deck, board)[0])
    return max(math.hypot(*corner) for corner in corners_mm) + deck.disc.radius_mm


def _boxes(deck: Deck, span_mm: float) -> dict[str, spaces.Box]:
    count = len(deck.boards)
    far_mm = 2 * count * (span_mm + deck.disc.height_mm)
    spot_mm = np.abs([board.spots_mm for board in deck.boards]).max() + 1
    pose_limits = np.tile(np.array([far_mm] * 3 + [1] * 4, np.float32), (count, 1))
    return {
        "board": spaces.Box(0, 1, (count,)),
        "raven": spaces.Box(0, 1, (2, len(COLOURS))),
        "spots": spaces.Box(-spot_mm, spot_mm, (2, 2)),
        "top_discs": spaces.Box(-far_mm, far_mm, (2, 3)),
        "boards": spaces.Box(-pose_limits, pose_limits),
        "discs": spaces.Box(-far_mm, far_mm, (2 * count, 3)),
        "levels": spaces.Box(0, count, (count,)),
        "boards_left": spaces.Box(0, count, (1,)),
        "tries_left": spaces.Box(0, TRIES, (1,)),
    }


def _filled(box: spaces.Box, rows: Any) -> NDArray[np.float32]:
    """Zeros stand for pieces that are not there. One that rolled far away is seen at the limit."""
    values = np.zeros(box.shape, np.float32)
    if len(rows):
        values[: len(rows)] = rows
    return values.clip(box.low, box.high)


def _checked(action: Any) -> NDArray[np.float64]:
    try:
        numbers = np.asarray(action)
    except ValueError:  # rows of unequal length
        numbers = np.empty(0)
    if numbers.shape != (_ACTION_SIZE,) or numbers.dtype.kind not in "fiu" or not np.isfinite(numbers).all():
        raise BadInput(f"must be {_ACTION_SIZE} finite numbers, each from -1 to 1", place="action")
    return numbers.astype(float).clip(-1, 1)


gymnasium.register("Kippelino-v0", entry_point=f"{__name__}:KippelinoEnv")
