"""A screen with one of every widget, which notes what reaches it."""

from kippelino_sim.files.decks import load_deck
from kippelino_sim.model.pieces import Piece
from kippelino_sim.render.art import spot_image
from kippelino_sim.render.scene import Mark, Texture, at_height, circle_points
from kippelino_sim.render.tower import table_for
from kippelino_sim.viewer import widgets as theme
from kippelino_sim.viewer.keys import KeyBinding, KeyTable
from kippelino_sim.viewer.screen import Screen
from kippelino_sim.viewer.widgets import Button, Choice, Panel, Picture, Row, Text, TextField

TARGET_MM = (46.0, -44.0, 0.0)
TARGET_COLOUR = (255, 0, 255)
HANDS = ("Practice", "Normal", "Shaky")
KEYS = KeyTable(KeyBinding("Set up a game", {"set up": "n"}))


class SampleScreen(Screen):
    key_table = KEYS

    def __init__(self):
        super().__init__()
        self.table = table_for(load_deck("classic"))
        self.pieces = [Piece("disc", (x, 0, 2.35)) for x in (-17.5, 17.5)]
        self.camera.reset(self.table.shot(self.pieces))
        self.spot = Texture(spot_image("red", 96))
        self.name, self.hand, self.menu_open = "Ada", 0, False
        self.keys, self.picks, self.started = [], [], 0

    def scene(self):
        target = Mark(at_height(circle_points(TARGET_MM[:2], 2), 0), (*TARGET_COLOUR, 255))
        return self.table.scene(self.pieces, self.table.deck.ids, 22, overlays=[target])

    def setter(self, name):
        return lambda value: setattr(self, name, value)

    def start(self):
        self.started += 1
        self.menu_open = False

    def hud(self):
        setup = [
            Text("New game", theme.HEADING, bold=True),
            Row([Text("Name", width=80), TextField("Name", self.name, self.setter("name"))]),
            Row([Text("Hand", width=80), Choice("Hand", HANDS, self.hand, self.setter("hand"), width=220)]),
            Button("Continue", self.start, enabled=False),
            Button("Start", self.start, primary=True),
        ]
        open_menu = Button("Set up", lambda: setattr(self, "menu_open", True), key=KEYS["set up"])
        return [
            Panel([Row([Picture(self.spot, 40), Text(self.name, theme.HEADING, bold=True)])], "top-left"),
            Panel([Row(self.camera_buttons())], "top-right", colour=None),
            Panel([open_menu], "bottom-left", colour=None),
            Panel(setup, modal=True, on_escape=lambda: setattr(self, "menu_open", False))
            if self.menu_open
            else None,
        ]

    def on_key(self, key):
        self.keys.append(key)
        return False

    def on_escape(self):
        self.keys.append("escape")

    def on_click(self, pointer):
        self.picks.append(self.on_plane(pointer.at, (0, 0, 0)))
