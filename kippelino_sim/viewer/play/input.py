"""What the pointer and the keys do to the piece in hand. Points on the table are complex numbers here.

A piece waits beside the tower. It is dragged, and put down by letting go, or it is clicked, follows the
pointer, and is put down by a second click. On the tower it then sinks: slowly while a button or Enter is
held, or as the pointer is pulled or the arrows say. Once the tower gives, nearly anything lifts it.
"""

import cmath
import math
import time
from collections import deque
from typing import Literal

import numpy as np
import shapely

from kippelino_sim.model.deck import Point
from kippelino_sim.model.geometry import board_polygon, on_table
from kippelino_sim.model.pieces import Array, Piece
from kippelino_sim.model.text import N_
from kippelino_sim.viewer.keys import KeyActions, KeyBinding, KeyTable, Pointer
from kippelino_sim.viewer.play.advice import turned
from kippelino_sim.viewer.play.flow import Flow
from kippelino_sim.viewer.play.setdown import NOTCH, SLOW_PACE
from kippelino_sim.viewer.play.tools import (
    DRAG_GAIN,
    FINE_GAIN,
    FINE_STEP_DEG,
    FINE_STEP_MM,
    KNOB_RADIUS_MM,
    STEP_MM,
    Adjusting,
    BoardPlacing,
    DiscPlacing,
    Placing,
    Tool,
    knob_mm,
)
from kippelino_sim.viewer.screen import Screen

PLAY_KEYS = KeyTable(
    KeyBinding(
        N_("Move the piece"),
        {"move left": "left", "move right": "right", "move away": "up", "move nearer": "down"},
        gesture=N_("Drag"),
    ),
    KeyBinding(N_("Turn the card"), {"turn left": "q", "turn right": "e"}, gesture=N_("Knob, scroll")),
    KeyBinding(N_("Put it down"), {"confirm": "enter space"}, gesture=N_("Let go, click"), repeats=False),
    KeyBinding(
        N_("On the way down: lower, lift, catch"), {"lower": "down", "lift": "up"}, gesture=N_("Pull, click")
    ),
    KeyBinding(N_("Fine mode: 0.1 mm and 0.5°"), {"fine": "f"}, gesture=N_("Shift, right click")),
    KeyBinding(N_("Card or discs first; take a disc off"), {"order": "b"}),
    KeyBinding(N_("Hold the tower steady, or let go"), {"hold": "s"}),
    KeyBinding(N_("Feel the top for a wobble"), {"feel": "t"}, repeats=False),
    KeyBinding(N_("Adjust a level"), {"adjust": "a"}),
    KeyBinding(N_("Adjusting: a level up or down"), {"level up": "w", "level down": "x"}),
    KeyBinding(
        N_("Practice: undo, redo, hint, balance"), {"undo": "u", "redo": "r", "hint": "h", "balance": "v"}
    ),
    KeyBinding(N_("Practice: undo"), {"standard undo": "ctrl+z"}),
    KeyBinding(N_("Practice: redo"), {"standard redo": "ctrl+y ctrl+shift+z"}),
    KeyBinding(N_("At the end: why, watch, same deal"), {"why": "y", "watch": "w", "same deal": "d"}),
    KeyBinding(N_("Mute"), {"mute": "m"}),
    KeyBinding(N_("Save under a name"), {"save": "ctrl+s"}),
)


Grip = Literal["piece", "knob", "level", "bench board", "loaded disc", "nothing"]

REST_S = 0.3  # a pointer that stops for this long was aiming, and not on its way somewhere
_EDGE_ON_DEG = 7.0  # from lower than this, the pointer cannot tell near from far
_LEAST_TARGET_UNITS = 22.0  # the radius that a small child can hit
_SLACK_MM = 4.0
_OVER_THE_TOWER_MM, _OFF_THE_TOWER_MM = 42.0, 78.0  # from between the top discs, at classic's scale
_LEAST_SLIDE_MM = 0.3
_WAY_DOWN_UNITS, _JERK_UNITS = 90.0, 8.0
# A pointer that has gone no further than this in this time is aiming, and is geared down to so much a pixel.
_CAREFUL_PX, _CAREFUL_S, AIMING_MM_PER_PX = 7.0, 0.1, 0.25


class Controls:
    """Turns the pointer, the wheel and the keys into the tool's aim and the flow's moves."""

    def __init__(self, screen: Screen, flow: Flow) -> None:
        self._screen, self._flow = screen, flow
        flow.by_keys = False
        self._at: Point | None = None
        self._moved_s = 0.0
        self._press: tuple[Tool | None, Grip | None] = (None, None)
        self._pressed_at: Point = (0, 0)
        self._knob_deg = 0.0  # the board's angle, before the helper draws it in
        self._pulls = False  # the button went down while a piece was being set down
        self._was_held, self._risen = False, 0.0
        self._trail: deque[tuple[float, Point]] = deque(maxlen=256)  # when the pointer was where

    @property
    def _tool(self) -> Tool | None:
        return self._flow.tool if self._flow.awaits_person else None

    @property
    def _grip(self) -> Grip | None:
        """What the button went down on, unless the tool has changed since."""
        tool, grip = self._press
        return grip if tool is self._flow.tool else None

    @property
    def fine(self) -> bool:
        return bool(self._flow.tool and self._flow.tool.fine) or "shift" in self._screen.shell.held

    def toggle_fine(self) -> None:
        if tool := self._flow.tool:
            tool.fine = not tool.fine

    # On the way down.

    def hold_back(self) -> None:
        """In each frame: a button or a key that is kept down slows the piece, and letting it up catches."""
        is_held = self._pulls or bool({"enter", "space"} & self._screen.shell.held)
        if (descent := self._flow.descent) and descent.sinks_at in (1.0, SLOW_PACE):
            descent.sinks_at = SLOW_PACE if is_held else 1.0
        elif self._flow.giving and self._was_held and not is_held:
            self._flow.lift()
        self._was_held = is_held

    def _pull(self, down: float) -> None:
        """The pointer has gone down the window, or up if negative."""
        if self._flow.giving:
            self._risen = max(0.0, self._risen - down)
            if self._risen >= _JERK_UNITS:
                self._flow.lift()
            return
        self._risen = 0.0
        if self._pulls and (descent := self._flow.descent):
            descent.steer(down / _WAY_DOWN_UNITS)

    def _end_pull(self) -> None:
        self._pulls = False
        if self._flow.giving:
            self._flow.lift()
        elif descent := self._flow.descent:
            descent.sinks_at = 1.0

    def _notch(self, down: float) -> None:
        if self._flow.descent:
            self._flow.descent.steer(down * NOTCH)
        elif down < 0:
            self._flow.lift()

    @property
    def wants_short_drags(self) -> bool:
        """Whether the press is on something that is being aimed, so that a short drag is no click."""
        tool = self._tool
        return self._pulls or bool(tool and self._grip in ("piece", "level") and not tool.aim.waits)

    # What is under the pointer.

    def _table_point(self, tool: Tool, at: Point) -> complex | None:
        origin_mm, normal = tool.plane()
        shot = self._screen.camera.shot
        if shot.pitch_deg < _EDGE_ON_DEG:
            origin_mm = np.array([tool.aim.at_mm.real, tool.aim.at_mm.imag, 0.0])
            normal = shot.axes[2] * (1, 1, 0)
        point_mm = self._screen.on_plane(at, origin_mm, normal)
        return None if point_mm is None else complex(*point_mm[:2])

    def _is_near(self, at: Point, point_mm: Array, radius_mm: float) -> bool:
        middle = self._screen.project(point_mm)
        rim = self._screen.project(point_mm + self._screen.camera.shot.axes[0] * radius_mm)
        return math.dist(at, middle) <= max(math.dist(middle, rim), _LEAST_TARGET_UNITS)

    def _hits(self, at: Point, piece: Piece) -> bool:
        deck, slack_mm = self._flow.table.deck, _SLACK_MM * self._flow.table.scale
        if piece.kind == "disc":
            return self._is_near(at, np.array(piece.at_mm), deck.disc.radius_mm + slack_mm)
        outline = board_polygon(deck, deck.board_by_id(piece.board_id or ""))
        corners = [
            self._screen.project(piece.to_table(np.array([*xy, 0])))
            for xy in outline.envelope.exterior.coords
        ]
        if self._screen.camera.shot.pitch_deg < _EDGE_ON_DEG:
            return bool(
                shapely.MultiPoint(corners).convex_hull.dwithin(shapely.Point(at), _LEAST_TARGET_UNITS)
            )
        point_mm = self._screen.on_plane(at, piece.at_mm, piece.up)
        if point_mm is None:
            return False
        return bool(outline.dwithin(shapely.Point(piece.to_own(np.array(point_mm))[:2]), slack_mm))

    def _on_knob(self, tool: Tool, at: Point) -> bool:
        board, table = tool.knob_board(tool.poses()), tool.table
        return board is not None and self._is_near(at, knob_mm(table, board), KNOB_RADIUS_MM * table.scale)

    def _on_piece(self, tool: Placing, at: Point) -> bool:
        poses = tool.poses()
        pieces = [poses[index] for index in tool.in_hand()]
        if isinstance(tool, DiscPlacing):
            pieces += tool.table.spare_pieces(self._flow.flights.spare_discs)
        return any(self._hits(at, piece) for piece in pieces)

    def _on_tower(self, tool: Tool, at: Point) -> bool:
        return any(self._hits(at, piece) for piece in tool.view.pieces)

    def _from_tower_mm(self, tool: BoardPlacing, at: Point | None) -> float:
        """How far the pointer is from between the top discs, at classic's scale."""
        point_mm = self._table_point(tool, at) if at else None
        return math.inf if point_mm is None else abs(point_mm - tool.middle_mm) / tool.table.scale

    def _grip_at(self, tool: Tool, at: Point) -> Grip | None:
        if self._on_knob(tool, at):
            return "knob"
        if isinstance(tool, Adjusting):
            return "level" if tool.grip(*self._screen.ray(at)) else None
        assert isinstance(tool, Placing)
        if tool.aim.carried or self._on_piece(tool, at):
            return "piece"
        if isinstance(tool, DiscPlacing) and self._hits(at, tool.board):
            if tool.on_bench and tool.loaded_mm and self._hits(at, tool.poses()[tool.index - 1]):
                return "loaded disc"
            point_mm = self._table_point(tool, at)
            is_bare = tool.on_bench and not tool.loaded_mm
            return "bench board" if is_bare and not (point_mm and tool.is_on_a_spot(point_mm)) else "piece"
        return "nothing" if self._on_tower(tool, at) else None

    # Carrying.

    def _pick_up(self, tool: Placing, at: Point) -> None:
        """A board keeps the point by which it was taken under the pointer."""
        board, point_mm = tool.poses()[tool.in_hand()[0]], self._table_point(tool, at)
        held_mm = self._screen.on_plane(at, board.at_mm, board.up)
        waited, hold_mm = tool.aim.waits, 0j
        if isinstance(tool, BoardPlacing) and point_mm is not None and self._on_piece(tool, at):
            if not waited:
                hold_mm = tool.aim.at_mm - point_mm
            elif held_mm is not None and self._screen.camera.shot.pitch_deg >= _EDGE_ON_DEG:
                hold_mm = on_table(board) - complex(*held_mm[:2])
        tool.aim.rested_mm = None if waited else tool.aim.at_mm
        tool.aim.pick_up(hold_mm)
        self._follow(tool, at)
        if waited:
            self._flow.glide()

    def _follow(self, tool: Tool, at: Point) -> None:
        if (point_mm := self._table_point(tool, at)) is not None:
            tool.aim.follow(point_mm, self.fine, self._most_travel_mm(tool, at))

    def _most_travel_mm(self, tool: Tool, at: Point) -> float:
        """How far this move of the pointer may take the piece, whatever the view and the window's size."""
        now_s, trail, px = time.monotonic(), self._trail, self._screen.shell.px_per_unit
        while len(trail) > 1 and trail[1][0] < now_s - _CAREFUL_S:
            trail.popleft()
        trail.append((now_s, at))
        is_careful = len(trail) > 1 and math.dist(trail[0][1], at) * px <= _CAREFUL_PX
        if not (is_careful and isinstance(tool, Placing) and tool.is_over_its_place()):
            return math.inf
        return math.dist(trail[-2][1], at) * px * AIMING_MM_PER_PX

    def _put_back(self, tool: Placing) -> None:
        tool.aim.set_aside()
        self._flow.glide()

    def _put_down(self, tool: Placing) -> None:
        """A piece that may not go there stays in the air, or goes back to wait if it is a disc or far off."""
        tool.aim.carried = False
        if not tool.is_over_its_place():
            if isinstance(tool, BoardPlacing) and self._at and self._on_tower(tool, self._at):
                tool.aim.go_to(tool.middle_mm)  # dropped on the tower's side, it rises to the top
                self._flow.glide()
            else:
                self._put_back(tool)
            return
        self._flow.confirm()
        if self._tool is tool and isinstance(tool, DiscPlacing) and not self._flow.awaits_advice:
            self._put_back(tool)

    def _note_rest(self, tool: Tool) -> None:
        is_aimed = isinstance(tool, BoardPlacing) and tool.aim.carried and not tool.refusal()
        if is_aimed and time.monotonic() - self._moved_s >= REST_S:
            tool.aim.rested_mm = tool.aim.at_mm
        self._moved_s = time.monotonic()

    def _leave_aimed(self, tool: BoardPlacing) -> None:
        tool.aim.carried = False
        if tool.aim.rested_mm is not None:
            tool.aim.go_to(tool.aim.rested_mm)
        elif tool.refusal():
            tool.aim.go_to(tool.middle_mm)
        self._flow.glide()

    # The pointer's events.

    def on_move(self, at: Point) -> None:
        before, self._at, self._flow.by_keys = self._at, at, False
        self._pulls = False
        self._pull(at[1] - before[1] if before else 0.0)
        if not (tool := self._tool) or isinstance(tool, Adjusting):
            return
        self._note_rest(tool)
        if isinstance(tool, BoardPlacing):
            was_mm, is_mm = self._from_tower_mm(tool, before), self._from_tower_mm(tool, at)
            if tool.aim.carried and was_mm <= _OFF_THE_TOWER_MM < is_mm:
                self._leave_aimed(tool)
            elif tool.aim.waits and is_mm <= _OVER_THE_TOWER_MM < was_mm and not self._grip_near(tool, at):
                self._pick_up(tool, at)
        if tool.aim.carried or not isinstance(tool, Placing):
            self._follow(tool, at)
        elif isinstance(tool, DiscPlacing):
            tool.pointed_at_mm = self._table_point(tool, at) if self._hits(at, tool.board) else None

    def _grip_near(self, tool: BoardPlacing, at: Point) -> bool:
        return self._on_knob(tool, at) or self._on_piece(tool, at)

    def on_move_over_hud(self) -> None:
        self._at = None
        if isinstance(tool := self._tool, BoardPlacing) and tool.aim.carried:
            self._note_rest(tool)
            self._leave_aimed(tool)
        elif isinstance(tool, DiscPlacing):
            tool.pointed_at_mm = None
            if tool.aim.carried:
                self._put_back(tool)

    def on_click(self, at: Point) -> None:
        tool, grip = self._tool, self._grip
        self._press, self._at, self._flow.by_keys = (None, None), at, False
        if self._pulls:
            self._end_pull()
        elif tool and grip == "knob":
            tool.turn_by_knob()
        elif isinstance(tool, Adjusting):
            return
        elif not isinstance(tool, Placing):
            self._flow.confirm()
        elif tool.aim.carried:
            self._follow(tool, at)
            self._put_down(tool)
        elif tool.is_marked() and grip:
            self._flow.confirm()
        elif isinstance(tool, DiscPlacing) and self._hits(at, tool.board):
            self._pick_up(tool, at)
            self._put_down(tool)
        elif grip == "piece" or (isinstance(tool, BoardPlacing) and grip):
            self._pick_up(tool, at)

    def on_press(self, at: Point) -> bool:
        """Take hold, and say whether of something other than the table."""
        tool, self._pulls = self._tool, self._flow.is_setting_down
        if self._flow.giving:
            self._flow.lift()
        self._press, self._pressed_at = (tool, self._grip_at(tool, at) if tool else None), at
        self._knob_deg = tool.aim.angle_deg if tool else 0.0
        return self._pulls or self._grip is not None

    def on_drag(self, pointer: Pointer) -> None:
        self._at, self._flow.by_keys = pointer.at, False
        if self._pulls:
            self._pull(pointer.by[1])
            return
        if self._tool and self._grip in ("bench board", "loaded disc"):
            (self._flow.swap_order if self._grip == "bench board" else self._flow.take_disc_off)()
            self._press = (self._flow.tool, "piece")
        if not (tool := self._tool):
            return
        before = (pointer.at[0] - pointer.by[0], pointer.at[1] - pointer.by[1])
        if self._grip == "knob":
            self._turn(tool, before, pointer.at)
        elif self._grip == "level":
            self._slide(tool, before, pointer.at)
        elif self._grip == "piece":
            if isinstance(tool, Placing) and not tool.aim.carried:
                self._pick_up(tool, self._pressed_at)
            self._follow(tool, pointer.at)

    def _slide(self, tool: Tool, start: Point, end: Point) -> None:
        start_mm, end_mm = self._table_point(tool, start), self._table_point(tool, end)
        if start_mm is not None and end_mm is not None:
            gain = DRAG_GAIN * (FINE_GAIN if self.fine else 1)
            tool.aim.go_to(tool.aim.at_mm + (end_mm - start_mm) * gain)

    def _turn(self, tool: Tool, start: Point, end: Point) -> None:
        """The knob goes round the board's middle with the pointer."""
        if not (board := tool.knob_board(tool.poses())):
            return
        ends_mm = [self._screen.on_plane(at, board.at_mm) for at in (start, end)]
        if ends_mm[0] and ends_mm[1]:
            first, last = (
                cmath.phase(complex(*at_mm[:2]) - on_table(board)) for at_mm in (ends_mm[0], ends_mm[1])
            )
            gain = FINE_GAIN if self.fine else 1
            self._knob_deg += math.remainder(math.degrees(last - first), 360) * gain
            tool.twist_to(self._knob_deg)

    def on_release(self) -> None:
        tool, grip, self._press = self._tool, self._grip, (None, None)
        if self._pulls:
            self._end_pull()
        elif isinstance(tool, Placing) and grip == "piece":
            self._put_down(tool)
        elif tool and grip == "level" and abs(tool.aim.at_mm) >= _LEAST_SLIDE_MM:
            self._flow.confirm()

    # The wheel and the keys.

    def scroll(self, steps: float) -> None:
        if self._flow.is_setting_down:
            self._notch(-steps)
        else:
            self.turn(steps)

    def turn(self, steps: float) -> None:
        if tool := self._tool:
            if self.fine:
                tool.turn(steps * FINE_STEP_DEG)
            else:
                tool.turn_steps(steps)

    def key_actions(self) -> KeyActions:
        if self._flow.is_setting_down:
            return {
                "lower": lambda: self._notch(1),
                "lift": lambda: self._notch(-1),
                "confirm": self._confirm_by_key,
            }
        return {
            "move left": lambda: self._step(-1),
            "move right": lambda: self._step(1),
            "move away": lambda: self._step(1j),
            "move nearer": lambda: self._step(-1j),
            "turn left": lambda: self.turn(1),
            "turn right": lambda: self.turn(-1),
            "confirm": self._confirm_by_key,
        }

    def _step(self, way_on_screen: complex) -> None:
        if tool := self._tool:
            self._flow.by_keys = True
            way, waited = turned(way_on_screen, self._screen.camera.goal.yaw_deg), tool.aim.waits
            tool.aim.go_to(tool.aim.at_mm + way * (FINE_STEP_MM if self.fine else STEP_MM))
            if waited:
                self._flow.glide()

    def _confirm_by_key(self) -> None:
        """A board that still lies on the table is first lifted over the tower, to be looked at."""
        self._flow.by_keys = True
        if isinstance(tool := self._tool, BoardPlacing) and tool.aim.waits:
            self._step(0)
        else:
            self._flow.confirm()
