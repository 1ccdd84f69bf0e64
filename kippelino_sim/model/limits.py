"""How much a file or an argument may hold. Each limit is far above real use, and keeps a refusal quick."""

from kippelino_sim.model.errors import BadInput

MEGABYTE = 2**20

JSON_BYTES = 32 * MEGABYTE
JSON_VALUES = 1_000_000
TOML_BYTES = 2 * MEGABYTE
TOML_VALUES = 150_000  # the TOML parser is some thirty times slower
NESTING = 32
SHEET_BYTES = 4 * MEGABYTE  # a CSV, or a workbook unpacked and without its pictures
WORKBOOK_BYTES = 32 * MEGABYTE
WORKBOOK_PARTS = 1_000
SHEETS = 50
SHEET_CELLS = 1_000_000
SHEET_ROWS = 5_000
SHEET_COLUMNS = 200
HEADING_LENGTH = 40
MESH_BYTES = 8 * MEGABYTE
MESH_TRIANGLES = 20_000
SVG_BYTES = 48 * MEGABYTE  # nearly all of it for pictures
SVG_ELEMENTS = 20_000  # also with the copies that `use` makes
SVG_ATTRIBUTES = 300_000
SVG_ATTRIBUTE_BYTES = 4 * MEGABYTE  # without pictures, and with copies
SVG_NESTING = 64
SVG_STYLE_BYTES = MEGABYTE
SVG_STYLE_RULES = 2_000
SVG_STYLE_MATCHES = 1_000_000  # trials of a style rule on an element
SVG_NUMBERS = 100_000  # in paths and transforms
SVG_SHAPES = 2_000
SVG_POINTS = 200_000  # once curves are chords
SVG_CLIPPING_STEPS = 1_000_000  # edges and their crossings, in all that is clipped
ART_BYTES = 32 * MEGABYTE
ART_PIXELS = 50 * 10**6
DECK_ART_BYTES = 200 * MEGABYTE
DECK_ART_PIXELS = 500 * 10**6
# A tower's art: the longer side of a smaller copy in pixels, and the bytes of all the pictures.
ART_IN_A_SAVE = (512, MEGABYTE * 3 // 4)
ART_IN_A_REPLAY = (400, MEGABYTE * 3 // 10)  # the save in a web page, or one of a stress run's many

FEWEST_BOARDS = 2
BOARDS = 60
BOARD_POINTS = 2_000  # of an outline and its holes
DECK_POINTS = 30_000
TEXT_LENGTH = 200

PIECES = 1_000  # of a free build
MOVES = 2_000  # of one tower
TOWERS = 1_000  # of a match
MATCH_MOVES = 20_000
CROSS_CHECKED_GAMES = 20  # of each row of a stress run, unless another number is asked for
SEATS = 4
COUNT = 10**9  # of adjustments a turn, and of minus points
MOTION_POSES = 2_000_000  # frames times pieces, over a whole file: 112 MB once unpacked

# Each range is the least and the most.
WIDTH_MM = (1.0, 2_000.0)  # of a board or the plate
DIAMETER_MM = (0.1, 500.0)
THICKNESS_MM = (0.01, 200.0)  # of a board or a disc
CORNER_RADIUS_MM = (0.0, 1_000.0)
MASS_G = (0.001, 10_000.0)
DENSITY_G_CM3 = (0.001, 25.0)
MODULUS_GPA = (0.001, 1_000.0)
INERTIA_MM2 = (-1e7, 1e7)  # per gram
FRICTION = (0.0, 10.0)
SPOT_MM = (-2_000.0, 2_000.0)  # a point in a deck
POSITION_MM = (-10_000.0, 10_000.0)  # a point in a tower
ANGLE_DEG = (-36_000.0, 36_000.0)  # a move's larger angle is played as its remainder by 360
LAID_ANGLE_DEG = (-1e12, 1e12)  # release 1.0.0 saved a board's angle as it was given
MESH_LENGTH_MM = (15.0, 800.0)  # outside this, a mesh or a drawing is taken to be in another unit

PICTURE_SIDE_PX = (16, 4096)

MOVE_SECONDS = 30.0  # how long a builder may think, unless the user says otherwise
_MOST_MOVE_SECONDS = 86_400


def check_move_seconds(seconds: float) -> None:
    """Refuse a time limit that `--move-seconds` does not take."""
    if not 0 < seconds <= _MOST_MOVE_SECONDS:
        raise BadInput(f"must be above 0, and at most {_MOST_MOVE_SECONDS:,}", place="--move-seconds")
