"""An SVG file as a tree of styled elements, within limits, and with nothing loaded from outside it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import cssselect2
import tinycss2

from kippelino_sim.files.io import decode_text
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.limits import (
    HEADING_LENGTH,
    MEGABYTE,
    SVG_ATTRIBUTE_BYTES,
    SVG_ATTRIBUTES,
    SVG_BYTES,
    SVG_ELEMENTS,
    SVG_NESTING,
    SVG_STYLE_BYTES,
    SVG_STYLE_MATCHES,
    SVG_STYLE_RULES,
    TEXT_LENGTH,
)
from kippelino_sim.model.spelling import shown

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
        return f"{element.tag[:HEADING_LENGTH]}{name} in line {self.lines[element]}"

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
        if self._characters > SVG_ATTRIBUTE_BYTES:
            most = SVG_ATTRIBUTE_BYTES // MEGABYTE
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
        if self._depth > SVG_NESTING:
            raise ValueError(f"is nested deeper than the limit of {SVG_NESTING} levels")
        if len(self.document.lines) >= SVG_ELEMENTS:
            raise ValueError(f"has more than the limit of {SVG_ELEMENTS:,} elements")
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
        if re.search("[&<%]", value) or len(value) > min(_ENTITY_LENGTH, SVG_BYTES / (self._references + 1)):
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
    if text.count("=") > SVG_ATTRIBUTES:  # counted first, as each takes far more memory once parsed
        raise BadInput(f"has more than the limit of {SVG_ATTRIBUTES:,} attributes", file)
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


# Which style an element has, from its attributes, the style sheets and its parent; and its colours.

Style = dict[str, str]
Colour = tuple[float, float, float]  # red, green and blue, from 0 to 1

INITIAL: Style = {  # of the properties that children inherit
    "fill": "black",
    "fill-opacity": "1",
    "fill-rule": "nonzero",
    "clip-rule": "nonzero",
    "stroke": "none",
    "stroke-opacity": "1",
    "color": "black",
    "visibility": "visible",
}
_PROPERTIES = {
    *INITIAL,
    *("display", "opacity", "clip-path", "mask", "mask-type", "overflow", "stop-color"),
    *("transform", "transform-origin", "transform-box", "x", "y", "cx", "cy", "r", "rx", "ry"),
}
GREY = (0.5, 0.5, 0.5)
_COLOUR_KEYS = ("fill", "stroke", "color", "stop-color")
_NOT_SET = ("", "inherit", "unset", "revert")
_SYSTEM_COLOURS = {"canvas": "white", "window": "white", "canvastext": "black", "windowtext": "black"}
_LONGEST_VALUE = 2_000
_LINKED_GRADIENTS = 8
_VARIABLES = 200
# Longer chains and pseudo-classes can take minutes to match, and no drawing program writes them.
_PLAIN_SELECTOR = re.compile(r"[^\s>+~:]++(?:[\s>]++[^\s>+~:]++){0,2}")


@lru_cache(maxsize=256)
def _declarations(text: str) -> tuple[tuple[bool, str, str], ...]:
    """Whether it is important, the property and its value."""
    return tuple(
        (each.important, each.lower_name, tinycss2.serialize(each.value).strip())
        for each in tinycss2.parse_blocks_contents(text, skip_comments=True, skip_whitespace=True)
        if each.type == "declaration" and (each.lower_name in _PROPERTIES or each.name.startswith("--"))
    )


class Styles:
    """Its methods raise ValueError."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._matcher = cssselect2.Matcher()
        self._own: dict[Element, Style] = {}
        self._characters = 0
        selectors = trials = 0
        for sheet in document.root.iter("style"):
            for selector, parts, declarations in self._rules("".join(sheet.itertext())):
                selectors += 1
                # Each part of a selector is tried on every ancestor.
                trials += len(document.lines) * document.depth ** (parts - 1)
                if selectors > SVG_STYLE_RULES or trials > SVG_STYLE_MATCHES:
                    raise ValueError(
                        f"its style sheets pass the limit of {SVG_STYLE_RULES:,} rules, "
                        f"or of {SVG_STYLE_MATCHES:,} trials of a rule on an element"
                    )
                self._matcher.add_selector(selector, declarations)
        wrapped = cssselect2.ElementWrapper.from_xml_root(document.root).iter_subtree() if selectors else ()
        self._wrapped = {each.etree_element: each for each in wrapped}

    def _counted(self, text: str) -> str:
        self._characters += len(text)
        if self._characters > SVG_STYLE_BYTES:
            raise ValueError(f"the styles pass the limit of {SVG_STYLE_BYTES // MEGABYTE} MB")
        return text

    def _rules(self, text: str) -> Iterator[tuple[Any, int, Any]]:
        """A selector, the number of its parts, and what it declares."""
        warnings = self._document.warnings
        for rule in tinycss2.parse_stylesheet(self._counted(text), skip_comments=True, skip_whitespace=True):
            if rule.type == "error":
                warnings.append(f"has a style rule that cannot be read: {rule.message}")
            elif rule.type == "at-rule":
                if rule.lower_at_keyword != "font-face" and not _is_for_dark_mode(rule):
                    warnings.append(f"has a style rule {shown('@' + rule.at_keyword)}, which is not followed")
            elif declarations := _declarations(tinycss2.serialize(rule.content)):
                for selector in map(str.strip, tinycss2.serialize(rule.prelude).split(",")):
                    if compiled := _compiled(selector.replace(":root", "svg")):
                        yield compiled, len(selector.replace(">", " ").split()), declarations
                    else:
                        warnings.append(f"has a style rule for {shown(selector)}, which is not followed")

    def _declared(self, element: Element) -> Style:
        if element not in self._own:
            found = [(False, key, value.strip()) for key, value in element.items() if key in _PROPERTIES]
            if self._wrapped:
                found += [each for *_, rule in self._matcher.match(self._wrapped[element]) for each in rule]
            found += _declarations(self._counted(element.get("style", "")))
            own: Style = {}
            for _, key, value in sorted(found, key=lambda each: each[0]):
                if len(value) > _LONGEST_VALUE and key in _PROPERTIES:
                    raise ValueError(f"its {key} is longer than the limit of {_LONGEST_VALUE:,} characters")
                # As in a browser, a colour that cannot be read leaves the one before it in force.
                if len(value) <= _LONGEST_VALUE and not (key in own and _is_unknown_colour(key, value)):
                    own[key] = value
            own |= {key: INITIAL.get(key, "") for key, value in own.items() if value.lower() == "initial"}
            self._own[element] = {key: value for key, value in own.items() if value.lower() not in _NOT_SET}
        return self._own[element]

    def of(self, element: Element, parent: Style) -> Style:
        variables = islice((key for key in parent if key.startswith("--")), _VARIABLES)
        return {key: parent[key] for key in (*INITIAL, *variables)} | self._declared(element)

    def paint(self, style: Style, key: str) -> Colour | None:
        """The colour of the `fill` or the `stroke`. A gradient gives its mean, and a pattern grey."""
        if is_zero(style[f"{key}-opacity"]):
            return None
        value = _with_variables(style[key], style)
        if (link := linked_address(value)) is not None:
            if not link.startswith("#"):
                raise ValueError(f"its {key} is {shown(link)}, but nothing outside a drawing is loaded")
            return self._mean_colour(self._document.by_id.get(link[1:]))
        return _colour(_with_variables(style["color"], style) if value.lower() == "currentcolor" else value)

    def _mean_colour(self, gradient: Element | None) -> Colour:
        for _ in range(_LINKED_GRADIENTS):
            if gradient is None:
                break
            stops = (self._declared(stop).get("stop-color", "black") for stop in islice(gradient, 32))
            if gradient.tag.endswith("Gradient") and (colours := list(filter(None, map(_colour, stops)))):
                red, green, blue = (sum(part) / len(colours) for part in zip(*colours, strict=True))
                return (red, green, blue)
            gradient = self._document.linked(gradient)
        return GREY


def _compiled(selector: str) -> Any:
    if len(selector) > TEXT_LENGTH or not _PLAIN_SELECTOR.fullmatch(selector):
        return None
    try:
        return cssselect2.compile_selector_list(selector)[0]
    except cssselect2.SelectorError:
        return None


def _is_for_dark_mode(rule: Any) -> bool:
    """draw.io saves such rules. A drawing is read as it looks on paper."""
    return bool(re.search(r"light-dark\(|prefers-color-scheme\s*:\s*dark", tinycss2.serialize(rule.prelude)))


def linked_address(value: str) -> str | None:
    link = re.match(r"""url\(\s*["']?([^"')\s]*)""", value)
    return link[1] if link else None


def is_zero(opacity: str) -> bool:
    return bool(re.fullmatch(r"[0.]+%?", opacity))


def _first_value(text: str) -> tuple[str, str, list[str]]:
    """Its text; and its name and arguments, if it is a function. A print colour may follow it."""
    first = next(iter(tinycss2.parse_component_value_list(text.strip(), skip_comments=True)), None)
    if first is None or first.type != "function":
        return first.serialize() if first and first.type != "error" else "", "", []
    arguments = [""]
    for token in first.arguments:
        if token == ",":
            arguments.append("")
        elif token.type != "error":
            arguments[-1] += token.serialize()
    return f"{first.name}({','.join(arguments)})", first.lower_name, [each.strip() for each in arguments]


def _with_variables(value: str, style: Style) -> str:
    for _ in range(_LINKED_GRADIENTS):
        if not value.lower().startswith("var("):
            break
        name, *fallback = _first_value(value)[2]
        value = style.get(name.lower(), ",".join(fallback) or value)
    return value


def _is_unknown_colour(key: str, value: str) -> bool:
    if key not in _COLOUR_KEYS or value.lower().startswith(("url(", "var(", "currentcolor")):
        return False
    if value.lower() in (*filter(None, _NOT_SET), "initial"):
        return False
    try:
        _colour(value)
    except ValueError:
        return True
    return False


def _parsed_colour(text: str) -> Any:
    from coloraide import Color

    first, function, arguments = _first_value(text)
    if function == "light-dark":
        return _parsed_colour(arguments[0])
    if function == "var":
        return _parsed_colour(",".join(arguments[1:]))
    if function == "color-mix":
        method, *two = arguments
        one, other = (re.fullmatch(r"(.*?)(?:\s([\d.]+)%)?", each, re.DOTALL) or [""] * 3 for each in two)
        share = float(one[2] or 100 - float(other[2] or 50))
        rest = float(other[2] or 100 - share)
        mix = _parsed_colour(one[1]).mix
        return mix(_parsed_colour(other[1]), rest / (share + rest), space=method.split()[1])
    return Color(_SYSTEM_COLOURS.get(first.lower(), first))


@lru_cache(maxsize=256)
def _colour(text: str) -> Colour | None:
    """svgelements reads a slip as black."""
    if text.lower() == "none":
        return None
    try:
        found = _parsed_colour(text)
        red, green, blue = found.convert("srgb").clip().coords(nans=False)
    except (ValueError, IndexError, ArithmeticError):
        raise ValueError(f"{shown(text)} is no colour that can be read") from None
    return (red, green, blue) if found.alpha(nans=False) else None
