"""A deck that anyone can finish, a table with no window, and the gestures of a player at the real one."""

from contextlib import contextmanager
from pathlib import Path

from kippelino_sim.files.decks import save_deck
from kippelino_sim.files.towers import load_tower, save_tower
from kippelino_sim.game.builders import BUILDERS
from kippelino_sim.game.match import Match
from kippelino_sim.model.deck import Board, Deck
from kippelino_sim.model.errors import as_failure
from kippelino_sim.model.moves import PlaceBoard
from kippelino_sim.model.tower import MatchSetup, Seat
from kippelino_sim.viewer.play.advice import turned
from kippelino_sim.viewer.play.flow import Flow
from kippelino_sim.viewer.play.tools import HOVER_MM, knob_mm
from tests.viewer.harness import App

SPOTS_MM = ((-22.0, 0.0), (22.0, 0.0), (0.0, -17.0), (0.0, 17.0))
RAVENS = (("red", "green"), ("blue", "yellow"))
ADA, BEN = Seat("Ada", hand="practice"), Seat("Ben")


def easy_deck(boards=12):
    """A disc on each spot's centre balances a board on its middle."""
    return Deck("easy", tuple(Board(str(n + 1), RAVENS[n % 2], SPOTS_MM) for n in range(boards)))


def match_of(*seats, boards=12, laid=0, rules=None, builders=None, **setup):
    """With `laid` boards already standing."""
    match = Match(easy_deck(boards), MatchSetup(seats or (ADA,), **setup), rules=rules, builders=builders)
    for _ in range(laid):
        view = match.view
        match.play(PlaceBoard((0, 0), 0, tuple(map(view.board.spot_mm, view.raven or ()))), exact=True)
    return match


class Table:
    """A flow with no window, which does its background work at once."""

    def __init__(self, match, own_builders=()):
        self.match, self.flow = match, Flow(match, self.work, [*BUILDERS, *own_builders])
        self.flow.start()
        self.wait()

    def work(self, job, then=None, failed=None, *, own_thread=False):
        try:
            result = job()
        except BaseException as error:
            if not failed:
                raise
            failed(as_failure(error))
        else:
            if then:
                then(result)

    @property
    def told(self):
        return [message.text for message in self.flow.messages]

    @property
    def heard(self):
        return [sound for sound, _volume in self.flow.sounds]

    def wait(self, frame_s=0.04):
        flow = self.flow
        flow.advance(frame_s)
        while flow.busy or flow.flights.under_way:
            flow.advance(frame_s)

    def put(self, at_mm=None):
        """The piece in hand. A disc starts on its spot, and a board between the top discs."""
        if at_mm is not None:
            self.flow.tool.aim.go_to(at_mm)
        self.flow.confirm()
        self.wait()

    def turn(self, at_mm=None):
        self.put()
        self.put()
        self.put(at_mm)


def app_on(folder, match, *arguments, **options):
    """The window, playing on from this match. The options are `App`'s."""
    save_tower(match.to_tower(), Path(folder, "game.json"))
    return App(folder, "play", "game.json", *arguments, **options)


@contextmanager
def menu_with(folder):
    save_deck(easy_deck(), folder / "easy.toml")
    with App(folder, "play", "--deck", "easy.toml", "--seed", 5) as app:
        app.wait_until(lambda: app.screen.is_ready)
        yield app


def autosaves(folder):
    """The oldest first."""
    return sorted(
        Path(folder, "data/autosaves/tower").glob("*.json"), key=lambda path: path.stat().st_mtime_ns
    )


def last_autosave(folder):
    return load_tower(autosaves(folder)[-1])


def await_turn(app):
    flow = app.screen.flow
    app.wait_until(lambda: flow.awaits_person or flow.snapshot.progress.ending, "a person's turn")


def tool_of(app):
    """What is in the player's hand just now."""
    return app.screen.flow.tool


def over_tower(app, x_mm=0, y_mm=0):
    """Where a point is in the window, at the height at which the piece in hand is aimed."""
    return app.project((x_mm, y_mm, tool_of(app).plane()[0][2]))


def piece_in_hand(app):
    """Where it is in the window."""
    tool = tool_of(app)
    return app.project(tool.poses()[tool.in_hand()[0]].at_mm)


def next_spot_mm(app):
    """The raven's spot for the disc in hand, on the board."""
    tool = tool_of(app)
    return tool.view.board.spot_mm(tool.colours[0])


def point_at_spot(app, off_mm=(0, 0)):
    (x, y, _), (spot_x, spot_y) = tool_of(app).plane()[0], next_spot_mm(app)
    app.move(over_tower(app, x + spot_x + off_mm[0], y + spot_y + off_mm[1]))


def point_over_tower(app, x_mm=0, y_mm=0):
    app.move(over_tower(app, x_mm, y_mm))


def turn_by_pointer(app, x_mm=0, y_mm=0):
    for _ in app.screen.flow.snapshot.view.raven or ():
        point_at_spot(app)
        app.click()
    point_over_tower(app, x_mm, y_mm)
    if not tool_of(app).aim.carried:  # the pointer was there already
        app.click()
    app.click()
    await_turn(app)


def turn_by_keys(app, *aiming):
    app.press(*["Return"] * len(app.screen.flow.snapshot.view.raven or ()), *aiming)
    if tool_of(app) and tool_of(app).aim.waits:
        app.press("space")
    app.press("space")
    await_turn(app)


def drag_disc(app, to_mm=None):
    """From where it waits to a point of the board, or onto the raven's first spot."""
    x, y = next_spot_mm(app) if to_mm is None else (to_mm.real, to_mm.imag)
    app.drag(piece_in_hand(app), app.project(tool_of(app).board.to_table((x, y, HOVER_MM))))


def drag_knob(app, by_deg):
    tool = tool_of(app)
    board = tool.knob_board(tool.poses())
    (x, y, z), (knob_x, knob_y, _) = board.at_mm, knob_mm(app.screen.flow.table, board)
    # A quarter turn first, so that a small turn is not taken for a click.
    path = [complex(x, y) + turned(complex(knob_x - x, knob_y - y), angle) for angle in (0, 90, by_deg)]
    app.drag(*(app.project((at.real, at.imag, z)) for at in path))


def drag_board(app, to_mm=0j):
    app.drag(piece_in_hand(app), over_tower(app, to_mm.real, to_mm.imag))
