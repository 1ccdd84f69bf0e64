"""The one picture by which a game is shared: a tower at its best, or its wreck, or the end of Iceberg."""

from PIL import Image, ImageDraw

from kippelino_sim.files.daily import daily_date, daily_title
from kippelino_sim.model.pieces import board_indices
from kippelino_sim.model.text import ngettext
from kippelino_sim.model.tower import Step
from kippelino_sim.physics.shapes import shapes_of
from kippelino_sim.render.art import INK, PAPER
from kippelino_sim.render.film import Film
from kippelino_sim.render.picture import scene_picture
from kippelino_sim.render.scene import Size
from kippelino_sim.render.text import text_mask
from kippelino_sim.render.tower import TowerFilm

_READABLE_UNIT_PX = 9.0  # a small picture's caption is enlarged toward this


def still(film: Film, size: Size, *, wreck: bool = False) -> Image.Image:
    """A game's picture, with its caption. A tower of which no level ever stood has only its end to show."""
    scene, shot = film.portrait(size)
    caption = film.caption_at(film.duration_s)
    if (
        isinstance(film, TowerFilm)
        and not (wreck and film.has_collapsed(film.duration_s))
        and (best := best_step(film))
    ):
        caption = height_caption(film, best)
        if best is not film.steps[-1]:
            scene, shot = film.table.scene(best.pieces), film.table.portrait(best.pieces, size)
    if isinstance(film, TowerFilm) and (day := daily_title(daily_date(film.tower))):
        caption = f"{day} · {caption}"
    return captioned(scene_picture(scene, shot, size), caption)


def best_step(film: TowerFilm) -> Step | None:
    """The last move after which the most levels stood by themselves, and upright if they ever did."""
    stood = [
        step for step in film.steps if step.settled and not (step.collapse or step.held) and _levels(step)
    ]
    return max(reversed(stood), key=lambda step: (_levels(step), step.outcome != "leaning"), default=None)


def height_caption(film: TowerFilm, step: Step) -> str:
    return ngettext(
        "{n} level, {height:.1f}\N{NO-BREAK SPACE}cm high",
        "{n} levels, {height:.1f}\N{NO-BREAK SPACE}cm high",
        _levels(step),
        height=shapes_of(film.tower.deck).height_mm(step.pieces) / 10,
    )


def _levels(step: Step) -> int:
    return len(board_indices(step.pieces))


def captioned(image: Image.Image, caption: str) -> Image.Image:
    """Write a caption into a picture's top left corner."""
    if caption:
        unit = min(image.height, image.width * 9 / 16) / 45
        unit = max(unit, min(_READABLE_UNIT_PX, 1.6 * unit))
        mask = text_mask(caption, 1.9 * unit, bold=True)
        card = (1.4 * unit, 1.4 * unit, 3.8 * unit + mask.width, 2.6 * unit + mask.height)
        ImageDraw.Draw(image).rounded_rectangle([round(edge) for edge in card], round(unit), PAPER)
        image.paste(INK, (round(2.6 * unit), round(2 * unit)), mask)
    return image
