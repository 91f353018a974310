"""The facts of one Python file. Tree-sitter parses it, because `ast` cannot read syntax newer than our own Python."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import tree_sitter_python
from tree_sitter import Language, Node, Parser

from epistemics.adapters.evaluators.fit.facts import Fact, Feature, Import, Unreadable, Version
from epistemics.adapters.evaluators.fit.python import stdlib

_PYTHON = Language(tree_sitter_python.language())

SYNTAX: dict[str, tuple[str, Version]] = {
    "named_expression": ("the := operator", (3, 8)),
    "positional_separator": ("positional-only parameters", (3, 8)),
    "match_statement": ("the match statement", (3, 10)),
}
# Methods whose names give them away, whatever they are called on.
METHODS = {"removeprefix": "str.removeprefix", "removesuffix": "str.removesuffix", "bit_count": "int.bit_count"}
GENERICS = ("list", "dict", "set", "frozenset", "tuple", "type")

_FALLBACK = re.compile(r"\b(?:ImportError|ModuleNotFoundError|AttributeError|NameError)\b")
_SWITCH = re.compile(
    r"version_info|python_version|\bPY_?\d|\bhasattr\(|\bfind_spec\(|TYPE_CHECKING|\bHAS_|_AVAILABLE\b"
)
_ANNOTATED = ("type", "generic_type", "union_type")


def facts(text: str) -> list[Fact]:
    root = Parser(_PYTHON).parse(text.encode()).root_node
    if root.has_error:
        raise Unreadable("it has a syntax error")
    return list(_File(text.split("\n"), list(_nodes(root))).facts())


def _nodes(root: Node) -> Iterator[tuple[Node, bool]]:
    """Every node in order, with whether it runs only where it is known to work."""
    stack = [(root, False)]
    while stack:
        node, guarded = stack.pop()
        yield node, guarded
        guarded = guarded or _is_guard(node)
        stack += [(child, guarded) for child in reversed(node.named_children)]


def _is_guard(node: Node) -> bool:
    if node.type == "try_statement":
        handlers = (child for child in node.named_children if child.type == "except_clause")
        caught = [" ".join(map(_text, handler.children_by_field_name("value"))) for handler in handlers]
        imports = any(child.type.startswith("import_") for child in node.named_children[0].named_children)
        return any(
            _FALLBACK.search(names) or (imports and re.match(r"$|(Base)?Exception\b", names)) for names in caught
        )
    if node.type == "with_statement":
        return bool(re.search(rf"suppress\(.*{_FALLBACK.pattern}", _text(node.named_children[0])))
    if node.type == "if_statement":
        return bool(_SWITCH.search(_text(node.child_by_field_name("condition"))))
    return node.type == "conditional_expression" and bool(_SWITCH.search(_text(node.named_children[1])))


@dataclass
class _File:
    lines: list[str]
    nodes: list[tuple[Node, bool]]
    imported: dict[str, str] = field(default_factory=dict)  # the dotted name behind each local one
    bound: set[str] = field(default_factory=set)  # names that hide a builtin
    lazy_annotations: bool = False

    def facts(self) -> Iterator[Fact]:
        for node, guarded in self.nodes:
            self._bind(node, guarded)
        for node, guarded in self.nodes:
            line = self.lines[node.start_point.row].strip()[:300]
            # Syntax fails when the file is compiled, whatever guards it.
            if syntax := _syntax(node):
                yield Feature(*syntax, line)
            if guarded:
                continue
            for _, name in _imports(node):
                yield from [] if stdlib.is_standard(name) else [Import(name, line)]
            if annotation := self._annotation(node):
                yield Feature(*annotation, line)
            for name in self._names(node):
                if version := stdlib.since(name):
                    yield Feature(name, version, line)
                    break

    def _bind(self, node: Node, guarded: bool) -> None:
        self.lazy_annotations |= node.type == "future_import_statement" and "annotations" in _text(node)
        for local, name in _imports(node):
            self.bound.add(local)
            # `import a.b` binds `a`. A name with a fallback, or from elsewhere, says nothing of the standard library.
            whole = name.partition(".")[0] if node.type == "import_statement" and name.startswith(f"{local}.") else name
            usable = not guarded and stdlib.is_standard(name) and self.imported.get(local) != ""
            self.imported[local] = whole if usable else ""
        if node.type in ("function_definition", "class_definition", "assignment"):
            self.bound.add(_text(node.child_by_field_name("name") or node.child_by_field_name("left")))

    def _names(self, node: Node) -> Iterator[str]:
        """The dotted names of the standard library that a node uses, the most general first."""
        for _, name in _imports(node):
            parts = name.split(".")
            yield from (".".join(parts[:end]) for end in range(1, len(parts) + 1) if stdlib.is_standard(name))
        if node.type == "attribute" and (name := self._resolve(node)) and not self._is_deferred(node):
            yield from [] if stdlib.since(name.rpartition(".")[0]) or stdlib.since(name.partition(".")[0]) else [name]
        if node.type == "call" and (function := node.child_by_field_name("function")):
            if method := METHODS.get(_text(function.child_by_field_name("attribute"))):
                yield from [] if method.partition(".")[2] in self.bound else [method]
            name = _text(function) if function.type == "identifier" and _text(function) not in self.bound else ""
            yield name
            arguments = node.child_by_field_name("arguments")
            for argument in arguments.named_children if arguments else ():
                if argument.type == "keyword_argument":
                    yield f"{name or self._resolve(function)}({_text(argument.child_by_field_name('name'))}=)"

    def _resolve(self, node: Node) -> str:
        first, dot, rest = _text(node)[:200].partition(".")
        return self.imported[first] + dot + rest if self.imported.get(first) else ""

    def _annotation(self, node: Node) -> tuple[str, Version] | None:
        """Newer forms of annotation fail only where Python evaluates them."""
        in_type = node.parent is not None and node.parent.type in _ANNOTATED
        if node.type == "union_type" or (in_type and _text(node.child_by_field_name("operator")) == "|"):
            return None if self._is_deferred(node) else ("X | Y in an annotation", (3, 10))
        if node.type == "generic_type" and (name := _text(node.children[0])) in GENERICS and name not in self.bound:
            return None if self._is_deferred(node) else ("built-in generics such as list[int]", (3, 9))
        return None

    def _is_deferred(self, node: Node) -> bool:
        """In an annotation that is never evaluated: any, after the future import; else that of a local variable."""
        above = []
        while parent := node.parent:
            above.append(parent.type)
            node = parent
        if "type" not in above:
            return False
        scope = next((kind for kind in above if kind in ("function_definition", "class_definition")), None)
        return self.lazy_annotations or ("assignment" in above and scope == "function_definition")


def _imports(node: Node) -> Iterator[tuple[str, str]]:
    """Each absolute import, as the name that it binds and the dotted name that it stands for."""
    origin = node.child_by_field_name("module_name") if node.type == "import_from_statement" else None
    if node.type != "import_statement" and (origin is None or origin.type != "dotted_name"):
        return
    names = node.children_by_field_name("name")
    for child in names:
        name = _text(child.child_by_field_name("name") or child)
        local = _text(child.child_by_field_name("alias")) or name.partition(".")[0]
        yield local, f"{_text(origin)}.{name}" if origin else name
    if not names:
        yield "*", _text(origin)


def _syntax(node: Node) -> tuple[str, Version] | None:
    match node.type:
        case "except_clause" | "except_group_clause" if re.match(r"except\s*\*", _text(node)):
            return "except*", (3, 11)
        case "except_clause" if len(node.children_by_field_name("value")) > 1:
            return "except without parentheses", (3, 14)
        case "type_alias_statement" if re.match(r"type\s+\w", _text(node)):  # `type(x).y = 1` parses as one too
            return "the type statement", (3, 12)
        case "function_definition" | "class_definition" if node.child_by_field_name("type_parameters"):
            return "type parameters in brackets", (3, 12)
        case "string_start" if "t" in _text(node).lower():
            return "template strings", (3, 14)
    return SYNTAX.get(node.type)


def _text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""
