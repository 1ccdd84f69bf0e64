"""An SVG file as a tree of elements, within limits, and with nothing loaded from outside it."""

import re
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from kippelino_sim.files.common import limits
from kippelino_sim.files.common.reading import decode_text
from kippelino_sim.files.common.spelling import shown
from kippelino_sim.model.errors import BadInput

SVG_NAMESPACE = "http://www.w3.org/2000/svg"
XLINK_NAMESPACE = "http://www.w3.org/1999/xlink"
INKSCAPE_NAMESPACE = "http://www.inkscape.org/namespaces/inkscape"

_ENTITY_LENGTH = 500  # Illustrator names its namespaces and styles with entities
_CUT_OFF = {expat.errors.XML_ERROR_NO_ELEMENTS, expat.errors.XML_ERROR_UNCLOSED_TOKEN}


@dataclass
class Document:
    """The tags of SVG's own elements have no namespace."""

    file: str
    root: Element = field(init=False)
    by_id: dict[str, Element] = field(default_factory=dict)
    lines: dict[Element, int] = field(default_factory=dict)
    depth: int = 0
    is_from_illustrator: bool = False
    warnings: list[str] = field(default_factory=list)

    def place(self, element: Element) -> str:
        """Such as `circle "path12" in line 40`."""
        name = f" {shown(element.get('id'))}" if element.get("id") else ""
        return f"{element.tag[: limits.HEADING_LENGTH]}{name} in line {self.lines[element]}"

    def linked(self, element: Element) -> Element | None:
        """What its `href` names, if it has one. Raises ValueError."""
        link = element.get("href", element.get(f"{{{XLINK_NAMESPACE}}}href"))
        if link is None:
            return None
        if not link.strip().startswith("#"):
            raise ValueError(f"refers to {shown(link)}, but nothing outside a drawing is loaded; paste it in")
        if (found := self.by_id.get(link.strip()[1:])) is None:
            raise ValueError(f"refers to {shown(link)}, which is not in the drawing")
        return found


class AttributeCount:
    def __init__(self) -> None:
        self._characters = 0

    def add(self, element: Element) -> None:
        """Raises ValueError. Pictures are free, as they are never looked at."""
        is_picture = element.tag in ("image", "feImage")
        read = (value for key, value in element.items() if not (is_picture and key.endswith("href")))
        self._characters += len(element.attrib) + sum(map(len, read))
        if self._characters > limits.SVG_ATTRIBUTE_BYTES:
            most = limits.SVG_ATTRIBUTE_BYTES // limits.MEGABYTE
            raise ValueError(f"the paths and other attributes pass the limit of {most} MB")


class _Builder:
    def __init__(self, text: str, file: str) -> None:
        self.document = Document(file)
        self.tree = TreeBuilder()
        self._depth = 0
        self._attributes = AttributeCount()
        self._references = text.count("&")
        self.parser = parser = expat.ParserCreate(namespace_separator="}")
        parser.buffer_text = True
        parser.specified_attributes = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self.tree.data
        parser.EntityDeclHandler = self._check_entity
        parser.CommentHandler = self._comment
        parser.ProcessingInstructionHandler = self._instruction

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        self.document.depth = max(self.document.depth, self._depth)
        if self._depth > limits.SVG_NESTING:
            raise ValueError(f"is nested deeper than the limit of {limits.SVG_NESTING} levels")
        if len(self.document.lines) >= limits.SVG_ELEMENTS:
            raise ValueError(f"has more than the limit of {limits.SVG_ELEMENTS:,} elements")
        element = self.tree.start(_name(tag), {_name(key): value for key, value in attributes.items()})
        self._attributes.add(element)
        self.document.lines[element] = self.parser.CurrentLineNumber
        if "id" in attributes:
            self.document.by_id.setdefault(attributes["id"], element)

    def _end(self, tag: str) -> None:
        self._depth -= 1
        self.tree.end(_name(tag))

    def _check_entity(self, name: str, _is_parameter: bool, value: str | None, *_: str | None) -> None:
        if value is None:
            raise ValueError(
                f"the entity {shown(name)} is outside the drawing, and nothing outside is loaded"
            )
        if re.search("[&<%]", value) or len(value) > min(
            _ENTITY_LENGTH, limits.SVG_BYTES / (self._references + 1)
        ):
            raise ValueError(f"the entity {shown(name)} is more than a short text; save it as plain SVG")

    def _comment(self, text: str) -> None:
        self.document.is_from_illustrator |= "Generator: Adobe Illustrator" in text

    def _instruction(self, target: str, _: str) -> None:
        if target == "xml-stylesheet":
            self.document.warnings.append("names a style sheet outside itself, which is not loaded")


def _name(name: str) -> str:
    name = name.removeprefix(SVG_NAMESPACE + "}")
    return "{" + name if "}" in name else name


def parse_svg(data: bytes, file: str) -> Document:
    text = decode_text(data, file)
    if not text.strip():
        raise BadInput("is empty", file)
    if text.count("=") > limits.SVG_ATTRIBUTES:  # counted first, as each takes far more memory once parsed
        raise BadInput(f"has more than the limit of {limits.SVG_ATTRIBUTES:,} attributes", file)
    builder = _Builder(text, file)
    try:
        builder.parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        reason = expat.errors.messages[error.code]
        cause = f"not valid SVG: {reason}{'; the file seems to be cut off' * (reason in _CUT_OFF)}"
        raise BadInput(cause, file, f"line {error.lineno}, column {error.offset + 1}") from None
    except ValueError as error:
        raise BadInput(str(error), file, f"line {builder.parser.CurrentLineNumber}") from None
    document = builder.document
    document.root = builder.tree.close()
    if document.root.tag != "svg":
        raise BadInput("is XML, but not an SVG drawing", file)
    return document
