"""What the names in a JavaScript file stand for."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from epistemics.adapters.evaluators.fit.languages.tree import Tree, arguments, text

_DOTTED = re.compile(r"[\w$.]+")
_DECLARATIONS = ("variable_declarator", "function_declaration", "class_declaration", "method_definition")
_PATTERNS = ("formal_parameters", "object_pattern", "array_pattern")


class Names:
    def __init__(self, tree: Tree) -> None:
        self.imported = {local: name for node, module in loads(tree) for local, name in bindings(node, module)}
        self.bound = {text(node, "name") for node in tree.of(*_DECLARATIONS)}
        self.bound |= {text(node, "parameter") for node in tree.of("arrow_function")}
        self.bound |= {re.split(r"[^\w$]", text(item))[0] for node in tree.of(*_PATTERNS) for item in node.children}

    def of(self, node: Node) -> str:
        """The full name of a plain or dotted name. Empty for any other expression, or a function of the file's own."""
        written = text(node).replace("?.", ".") if node.end_byte - node.start_byte < 200 else ""
        if not _DOTTED.fullmatch(written):
            return ""
        first, dot, rest = written.partition(".")
        if first in self.imported:
            return self.imported[first] + dot + rest
        if first in self.bound:
            return f"<local>.{written}" if dot else ""
        return rest if first in ("window", "globalThis") and dot else written


def loads(tree: Tree) -> Iterator[tuple[Node, str]]:
    """Each import, re-export, `require()` and `import()` of a module that is spelt out."""
    for node in tree.of("import_statement", "export_statement", "import_require_clause"):
        if module := literal(node.child_by_field_name("source")):
            yield node, module
    for call in tree.of("call_expression"):
        if call.children[0].type in ("identifier", "import") and text(call, "function") in ("require", "import"):
            yield from ((call, name) for name in map(literal, arguments(call)[:1]) if name and "{}" not in name)


def bindings(node: Node, module: str) -> Iterator[tuple[str, str]]:
    """The names that a load binds, each with what it stands for. A default import stands for the module."""
    module = module.removeprefix("node:")
    if node.type == "call_expression":
        targets = [node.parent.child_by_field_name("name") if node.parent else None]
    else:
        targets = [item for child in node.named_children if child.type == "import_clause" for item in child.children]
    for target in filter(None, targets):
        if target.type in ("identifier", "namespace_import"):
            yield text(target).split()[-1], module
        elif target.type in ("named_imports", "object_pattern"):
            for item in (item for item in target.named_children if item.type != "comment"):
                name = text(item, "name") or text(item, "key") or text(item)
                yield text(item, "alias") or text(item, "value") or name, f"{module}.{name}"


def literal(node: Node | None) -> str:
    """The text of a string, with `{}` for what is put into it. Empty for anything else."""
    if node is None or node.type not in ("string", "template_string"):
        return ""
    return "".join("{}" if child.type == "template_substitution" else text(child) for child in node.named_children)
