"""The board that was drawn, until it is on the tower."""

from kippelino_sim.model.deck import Point
from kippelino_sim.model.moves import PlaceBoard
from kippelino_sim.viewer.tower.play.snapshot import MatchSnapshot
from kippelino_sim.viewer.tower.play.tools.board_placing import BoardPlacing
from kippelino_sim.viewer.tower.play.tools.disc_placing import DiscPlacing
from kippelino_sim.viewer.tower.play.tools.placing import Placing
from kippelino_sim.viewer.tower.play.tools.tool import Tool


class DrawnBoard:
    def __init__(self, loaded_mm: tuple[Point, ...]) -> None:
        self.loaded_mm = loaded_mm
        self.is_lifted = False  # it is laid as it is, and gets any other discs after
        self.has_loaded = False  # since the last move
        self._angle_deg = 0.0
        self._board_first: set[int] = set()  # the seats that last laid their board bare

    def begin(self, seat_number: int, again: PlaceBoard | None) -> None:
        """`again` is a board that was taken back, and is in the hand once more."""
        self.loaded_mm, self._angle_deg = (again.discs_mm, again.angle_deg) if again else ((), 0.0)
        self.is_lifted = again is not None or seat_number in self._board_first

    def load(self, at_mm: Point) -> None:
        self.loaded_mm, self.has_loaded = (*self.loaded_mm, at_mm), True

    def take_disc_off(self) -> None:
        self.loaded_mm, self.is_lifted = self.loaded_mm[:-1], False

    def keep_angle(self, tool: Tool | None) -> None:
        if isinstance(tool, BoardPlacing):
            self._angle_deg = tool.aim.angle_deg

    def keep_order(self, seat_number: int) -> None:
        """For this seat's next board."""
        (self._board_first.discard if self.loaded_mm else self._board_first.add)(seat_number)

    def next_tool(self, snapshot: MatchSnapshot) -> Placing | None:
        """For the piece that a person's turn needs."""
        view = snapshot.view
        held = (view, snapshot.hand, snapshot.seat.helper, self.loaded_mm)
        if snapshot.by_builder or view.needs not in ("board", "disc"):
            return None
        if view.needs == "disc":
            return DiscPlacing(*held, snapshot.progress.next_disc)
        if self.is_lifted or len(self.loaded_mm) == 2 or not view.raven:
            return BoardPlacing(*held, self._angle_deg)
        return DiscPlacing(*held, len(view.pieces) + 1 + len(self.loaded_mm))
