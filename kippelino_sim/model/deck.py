"""A deck: the measurements of the pieces and the layout of each board."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from kippelino_sim.model.caching import cached_property
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.showing import Shown, short_repr

Point = tuple[float, float]
Ring = tuple[Point, ...]
Vector = tuple[float, float, float]
Inertia = tuple[float, float, float, float, float, float]  # the tensor's xx, yy, zz, xy, xz and yz

COLOURS = ("red", "green", "blue", "yellow")


@dataclass(frozen=True)
class Art:
    """A deck's own picture: the bytes of a PNG or JPEG file. It is stretched over a bounding box."""

    data: bytes = field(repr=False)
    size_px: tuple[int, int]  # once upright


@dataclass(frozen=True)
class BoardStock:
    """What all boards share, unless a board says otherwise. The defaults are classic's estimates."""

    size_mm: Point = (87.0, 56.0)
    thickness_mm: float = 0.35
    mass_g: float = 1.7
    corner_radius_mm: float = 4.0
    spot_diameter_mm: float = 15.0
    modulus_gpa: float = 4.0  # Young's, of paperboard. It decides only whether boards count as rigid


@dataclass(frozen=True)
class DiscStock:
    diameter_mm: float = 15.0
    height_mm: float = 4.0
    mass_g: float = 0.5

    @property
    def radius_mm(self) -> float:
        return self.diameter_mm / 2


@dataclass(frozen=True)
class Plate:
    """The bottom plate. It is as thick as the board stock, with the same corners, and never moves."""

    size_mm: Point = (87.0, 56.0)
    marks_mm: tuple[Point, Point] = ((-17.5, 0.0), (17.5, 0.0))
    art: Art | None = None


@dataclass(frozen=True)
class Board:
    """One board. Its frame has its origin at the centre of its bounding box."""

    id: str
    raven: tuple[str, str]
    spots_mm: tuple[Point, ...]  # in the order of COLOURS
    outline_mm: Ring | None = None  # None: the stock's rounded rectangle
    holes_mm: tuple[Ring, ...] = ()
    mass_g: float | None = None
    thickness_mm: float | None = None
    # None for both: the mass is spread evenly. The inertia is per gram, about the centre of mass.
    mass_centre_mm: Vector | None = None
    inertia_mm2: Inertia | None = None
    front_art: Art | None = None
    back_art: Art | None = None  # as seen once the board is turned over like a page

    def spot_mm(self, colour: str) -> Point:
        if not isinstance(colour, str) or colour not in COLOURS:
            raise BadInput(f"must be one of {', '.join(COLOURS)}", place="colour")
        return self.spots_mm[COLOURS.index(colour)]


@dataclass(frozen=True)
class Deck(Shown):
    """The boards, the discs and the plate of one game."""

    name: str
    boards: tuple[Board, ...]
    friction: float = 0.35
    board: BoardStock = field(default_factory=BoardStock)
    disc: DiscStock = field(default_factory=DiscStock)
    plate: Plate = field(default_factory=Plate)
    # What the reader left out or filled in. They tell of one file, so they are neither compared nor saved.
    warnings: tuple[str, ...] = field(default=(), compare=False, repr=False)
    draws_spots: bool = True  # over its own art, and with them the raven's colours and the plate's marks

    @property
    def arts(self) -> tuple[Art, ...]:
        """Each of its own pictures, once."""
        faces = [art for board in self.boards for art in (board.front_art, board.back_art)]
        return tuple(dict.fromkeys(filter(None, [*faces, self.plate.art])))

    def art_in_use(self) -> Iterator[tuple[str, Art, Point]]:
        """For each face with a picture of its own: its name, the picture, and the mm that it covers."""
        for board in self.boards:
            xs, ys = zip(*(board.outline_mm or ((0, 0), self.board.size_mm)), strict=True)
            for side, art in (("front", board.front_art), ("back", board.back_art)):
                if art:
                    yield f"{side} of card {board.id}", art, (max(xs) - min(xs), max(ys) - min(ys))
        if self.plate.art:
            yield "plate", self.plate.art, self.plate.size_mm

    def with_art(self, change: Callable[[Art], Art | None]) -> "Deck":
        boards = tuple(
            replace(
                board,
                front_art=board.front_art and change(board.front_art),
                back_art=board.back_art and change(board.back_art),
            )
            for board in self.boards
        )
        plate = replace(self.plate, art=self.plate.art and change(self.plate.art))
        return replace(self, boards=boards, plate=plate)

    def without_art(self) -> "Deck":
        """A deck that plays the same, and is small enough to send to another process."""
        return replace(self.with_art(lambda _: None), draws_spots=True) if self.arts else self

    def with_art_of(self, other: "Deck") -> "Deck":
        """With the pictures of a deck that has the same boards, in the same order."""
        boards = tuple(
            replace(board, front_art=each.front_art, back_art=each.back_art)
            for board, each in zip(self.boards, other.boards, strict=True)
        )
        plate = replace(self.plate, art=other.plate.art)
        return replace(self, boards=boards, plate=plate, draws_spots=other.draws_spots)

    def __repr__(self) -> str:
        return short_repr(self, name=self.name, boards=len(self.boards))

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(board.id for board in self.boards)

    @property
    def reach_mm(self) -> float:
        """How far a disc's centre may be from a spot's centre and still touch it."""
        return (self.board.spot_diameter_mm + self.disc.diameter_mm) / 2

    def board_mass_g(self, board: Board) -> float:
        return board.mass_g or self.board.mass_g

    def board_by_id(self, board_id: str) -> Board:
        return self._boards_by_id[board_id]

    @cached_property
    def _boards_by_id(self) -> dict[str, Board]:
        return {board.id: board for board in reversed(self.boards)}
