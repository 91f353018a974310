"""The facts of one JavaScript or TypeScript file."""

import re
from collections.abc import Iterator
from functools import cache

from tree_sitter import Language, Node

from epistemics.adapters.evaluators.fit.facts import Command, Fact, Import, Text, Use, within
from epistemics.adapters.evaluators.fit.languages.javascript import features, habits, settings
from epistemics.adapters.evaluators.fit.languages.javascript.names import Names, bindings, literal, loads
from epistemics.adapters.evaluators.fit.languages.tree import Tree, above, arguments, text

_SWITCH = re.compile(r"\btypeof\s|['\"]\s+in\s|process\.(?:versions?|platform)|\bis(?:Win|Node|Browser)")
_TESTED = re.compile(r"\(?!?([A-Z]\w*(?:\.\w+)+|globalThis\.\w+)\)?(?:$| &&)")
_GLOBALS = ("__dirname", "__filename", "localStorage", "sessionStorage")
_FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "method_definition")
_CONSTRUCTS = {
    "variable_declaration": "var",
    "enum_declaration": "enum",
    "class_declaration": "class",
    "interface_declaration": "interface",
    "non_null_expression": "non-null assertion",
    "debugger_statement": "debugger",
    "namespace_import": "import *",
}


def facts(path: str, source: str) -> Iterator[Fact]:
    tree = Tree(_grammar("tsx" if path.endswith(".tsx") else "ts" if path.endswith("ts") else "js"), source)
    tree.guard(filter(_is_guard, tree.of("if_statement", "ternary_expression", "binary_expression", "try_statement")))
    names = Names(tree)
    imported = [
        Import(module, tree.guarded(node) or _for_types(node) or path.endswith(".d.ts"), line=tree.line(node))
        for node, module in loads(tree)
    ]
    uses = list(dict.fromkeys([*_uses(tree, names), *_constructs(tree)]))
    yield from (*imported, *uses, *settings.of(tree))
    yield from _commands(tree, names)
    yield from features.of(path, tree, imported, uses)
    yield from habits.of(path, tree, imported, uses)
    yield from (Text("string", literal(node), line=tree.line(node)) for node in tree.of("string", "template_string"))
    yield from (Text("comment", text(node), line=tree.line(node)) for node in tree.of("comment"))


@cache
def _grammar(dialect: str) -> Language:
    if dialect == "js":
        import tree_sitter_javascript

        return Language(tree_sitter_javascript.language())
    import tree_sitter_typescript as typescript

    return Language(typescript.language_tsx() if dialect == "tsx" else typescript.language_typescript())


def _is_guard(node: Node) -> bool:
    if node.type == "try_statement":
        return bool(text(node, "handler") and re.search(r"\b(?:require|import)\(", text(node, "body")))
    if node.type == "binary_expression" and text(node, "operator") not in ("&&", "||", "??"):
        return False
    test = (text(node, "condition") or text(node, "left"))[:300]
    return bool(_SWITCH.search(test) or _TESTED.match(test))


def _for_types(node: Node) -> bool:
    return bool(re.match(r"(?:import|export)\s+(?:type\s|\{(?:\s*type\s[^,}]+,?)+\s*\})", text(node)))


def _uses(tree: Tree, names: Names) -> Iterator[Use]:
    tested = tuple(re.findall(r"typeof (?:globalThis\.)?([\w.]+) [!=]==? ['\"](?:function|undefined)", tree.source))

    def use(name: str, node: Node) -> Use:
        unsure = tree.guarded(node) or "?." in text(node)[:200] or any(within(name, other) for other in tested)
        return Use(name, unsure, line=tree.line(node))

    for node, module in loads(tree):
        yield from (use(name, node) for _, name in bindings(node, module))
    sets = {text(node, "name") for node in tree.of("variable_declarator") if text(node, "value").startswith("new Set")}
    sets.add("new Set")
    inner = {node.child_by_field_name("object") for node in tree.of("member_expression")}
    used = [node for node in tree.of("member_expression") if node not in inner]
    for call in tree.of("call_expression", "new_expression"):
        if function := call.child_by_field_name("function") or call.child_by_field_name("constructor"):
            used.append(function)
            if text(function, "object").partition("(")[0] in sets:
                yield use(f"Set.{text(function, 'property')}", call)
            if text(call, "arguments").startswith("([") and text(function) in names.imported:
                yield use(f"{names.of(function)}([])", call)
            if call.type == "new_expression" and text(function) in names.imported:
                yield use(f"{names.of(function)}.new", call)
            if (method := text(function, "property")) and method not in names.bound:
                yield Use(f".{method}", tree.guarded(call), line=tree.line(function.named_children[-1]))
    if any(name in tree.source for name in _GLOBALS):
        used += [node for node in tree.of("identifier") if text(node) in _GLOBALS]
    yield from (use(name, node) for node in used if (name := names.of(node)))


def _constructs(tree: Tree) -> Iterator[Use]:
    found = [(_CONSTRUCTS[node.type], node) for node in tree.of(*_CONSTRUCTS)]
    found += [("any", node) for node in tree.of("predefined_type") if text(node) == "any"]
    found += [("import statement", node) for node in tree.of("import_statement") if not _for_types(node)]
    for node in tree.of("export_statement"):
        found.append(("export default" if text(node).startswith("export default") else "export statement", node))
    for node in tree.of("await_expression"):
        inside = any(parent.type in _FUNCTIONS or "generator" in parent.type for parent in above(node))
        found.append(("await" if inside else "top-level await", node))
    found += [("inline style", node) for node in tree.of("jsx_attribute") if text(node.children[0]) == "style"]
    found += [(text(node.children[0]), node) for node in tree.of("jsx_attribute") if text(node).startswith("dangerous")]
    found += [("class component", node) for node in tree.of("class_heritage") if "Component" in text(node)]
    return (Use(name, tree.guarded(node), line=tree.line(node)) for name, node in found)


def _commands(tree: Tree, names: Names) -> Iterator[Command]:
    for call in tree.of("call_expression") if "child_process" in tree.source else ():
        if re.match(r"child_process\.(?:exec|spawn)", names.of(call.children[0])):
            words = " ".join(literal(item) for node in arguments(call) for item in (node, *node.named_children)).split()
            yield from [Command(tuple(words), guarded=tree.guarded(call), line=tree.line(call))] if words else []
