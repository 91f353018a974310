"""The habits of a style sheet."""

import re
from collections.abc import Iterator

import tree_sitter_css
from tree_sitter import Language

from epistemics.adapters.evaluators.fit.facts import Fact, Habit, Use
from epistemics.adapters.evaluators.fit.languages.tree import Tree, text

_CSS = Language(tree_sitter_css.language())

# Each with a pattern for a whole declaration.
SIGNS = (
    ("colours", "variables", r"(?:[\w-]*color|background|border|fill|stroke)\s*:.*(?:var\(--|[$@]\w)"),
    (
        "colours",
        "fixed values",
        r"(?:[\w-]*color|background|border|fill|stroke)\s*:(?!.*var\().*(?:#\w{3}|(?:rgb|hsl)a?\()",
    ),
    ("sides", "start and end", r"\w+-inline|text-align\s*:\s*(?:start|end)"),
    ("sides", "left and right", r"(?:\w+-)?(?:left|right)\b|(?:text-align|float)\s*:\s*(?:left|right)"),
    ("text sizes", "relative units", r"font-size\s*:.*\dr?em"),
    ("text sizes", "pixels", r"font-size\s*:.*\dpx"),
)


def facts(path: str, source: str) -> Iterator[Fact]:
    """Sass and Less are close enough to CSS for their declarations to be found."""
    tree = Tree(_CSS, source, strict=False)
    if margin := re.search(r"(?m)^\S.*\{\n+([ \t]+)(\S.*)", source):
        yield Habit("indentation", "tabs" if "\t" in margin[1] else f"{len(margin[1])} spaces", line=margin[2])
    for node in tree.of("declaration"):
        if not (written := text(node)).startswith(("--", "$", "@")):
            yield Use(written.partition(":")[0].strip(), line=tree.line(node))
            yield from (
                Habit(topic, way, line=tree.line(node)) for topic, way, sign in SIGNS if re.match(sign, written)
            )
