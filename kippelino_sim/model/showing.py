"""How a value shows itself in a notebook. This package cannot draw, so `notebook.py` registers how."""

from functools import singledispatch


@singledispatch
def html_of(value: object) -> str | None:
    """With None, a notebook shows the value's repr."""
    return None


class Shown:
    """A value that a notebook shows through `html_of`."""

    def _repr_html_(self) -> str | None:
        return html_of(self)


def short_repr(value: object, **facts: object) -> str:
    """Such as `<Deck name='classic' boards=12>`, for a value whose fields would fill pages."""
    words = (f"{key}={round(fact, 3) if isinstance(fact, float) else fact!r}" for key, fact in facts.items())
    return f"<{type(value).__name__} {' '.join(words)}>"
