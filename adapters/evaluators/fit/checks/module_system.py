"""Code for another module system than the one that it will be loaded by."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from epistemics.adapters.evaluators.fit import languages
from epistemics.adapters.evaluators.fit.change import Source
from epistemics.adapters.evaluators.fit.check import Check, Finding, Fit, Result, each_file
from epistemics.adapters.evaluators.fit.checks.habits import unusual
from epistemics.adapters.evaluators.fit.documents import dig
from epistemics.adapters.evaluators.fit.facts import (
    Citation,
    Import,
    Use,
    within,
)
from epistemics.adapters.evaluators.fit.languages.javascript.manifests import BUNDLERS, compiler_options, has, runtimes
from epistemics.adapters.evaluators.fit.layout import folder_of
from epistemics.adapters.evaluators.fit.project import Project
from epistemics.adapters.evaluators.fit.tables import table

COMMON_JS = ("require", "module.exports", "exports", "__dirname", "__filename")
ES_MODULE = ("import statement", "export statement", "export default", "top-level await", "import.meta")
# Tools that load either kind of module, whatever the package says.
LOADERS = (*BUNDLERS, "@babel/core", "@babel/register", "babel-jest", "esm", "react", "vue", "bun-types", "@types/bun")


def _javascript(source: Source, project: Project) -> Iterator[Result]:
    if source.kind != "JavaScript" or source.role == "example" or source.path.endswith((".d.ts", ".d.cts", ".d.mts")):
        return
    if not (manifest := project.nearest(source.path, "package.json")):
        return
    is_module, stated = _system(source, project, manifest)
    typescript = source.path.endswith(("ts", "tsx"))
    lenient = has(project, source.path, LOADERS) or (
        source.role == "test" and has(project, source.path, ["vitest", "jest"])
    )
    foreign: tuple[str, ...] = COMMON_JS if is_module else ES_MODULE[3:] if typescript else ES_MODULE
    if lenient and not source.path.endswith((".mjs", ".cjs")):
        foreign = (
            COMMON_JS[:3] if is_module and not typescript or is_module and has(project, source.path, ["vite"]) else ()
        )
    if re.search(r"typeof (?:module|exports|require)\b", source.text):
        return
    system = "ES modules" if is_module else "CommonJS"
    yield Fit("module system", f"the new code loads as {system}, like the rest of {manifest}'s package.")
    for use in (use for use in source.new(Use) if not use.guarded):
        name = next((name for name in foreign if within(use.name, name)), None)
        others = project.precedents(source.path, re.split(r"\W", name)[0], Use, partial(_part_of, name)) if name else ()
        # Where files of the same type already do so, something compiles them first.
        if name and not any(other.path.rpartition(".")[2] == source.path.rpartition(".")[2] for other in others):
            yield _finding(
                source, use.line, stated, f"uses {name}, but is loaded as {system}", f"Rewrite it as {system}"
            )
            return
    if not lenient:
        yield from _imports(source, project, is_module, stated)


def _system(source: Source, project: Project, manifest: str) -> tuple[bool, list[Citation]]:
    """Whether the file ends up as an ES module, and what says so."""
    stated = [project.cite(manifest, r'"type"\s*:\s*"(?:module|commonjs)', '"name"')]
    if found := re.search(r"\.([cm])[jt]s$", source.path):
        return found[1] == "m", stated
    is_module = dig(project.data(manifest), "type", default="") == "module"
    if source.path.endswith(("ts", "tsx")) and (option := compiler_options(project, source.path).get("module")):
        stated.append(project.cite(option[1], '"module"'))
        return (
            is_module if str(option[0]).lower().startswith("node") else str(option[0]).lower() != "commonjs"
        ), stated
    return is_module, stated


def _imports(source: Source, project: Project, is_module: bool, stated: list[Citation]) -> Iterator[Finding]:
    options = compiler_options(project, source.path) if source.path.endswith(("ts", "tsx")) else None
    by_node = options is None or str(options.get("module", [""])[0]).lower().startswith("node")
    language = languages.language(source.kind)
    for fact in (fact for fact in source.new(Import) if not fact.guarded):
        if is_module and by_node and fact.module.startswith(".") and "require(" not in fact.line:
            if not re.search(r"\.(?:[cm]?[jt]sx?|json|node|wasm|css|vue|svg)(?:\?.*)?$", fact.module):
                problem = f"imports {fact.module} with no file extension, which Node's ES modules need"
                yield _finding(source, fact.line, stated, problem, "Add the file extension to the import")
            elif fact.module.endswith(".json") and not re.search(r"type:\s*['\"]json", source.text):
                yield _finding(
                    source, fact.line, stated, "imports JSON with no import attribute", 'Add with { type: "json" }'
                )
        elif (
            not is_module and "import(" not in fact.line and (since := table("apis.toml")["esm-only"].get(fact.module))
        ):
            declared = language.dependencies(project, source.path) if language else None
            requirement = declared.requirement(fact.module) if declared else None
            can_require = any(
                item.name == "Node" and item.oldest >= (22, 12) for item in runtimes(project, source.path)
            )
            if requirement and requirement.lowest >= (since,) and not can_require:
                problem = f"requires {fact.module}, which is an ES module alone from version {since}"
                yield _finding(source, fact.line, [requirement.stated, *stated], problem, "Load it with import()")


def _python(source: Source, project: Project) -> Iterator[Result]:
    """In the src layout, `src` is no package: what is installed starts below it."""
    manifest = (
        project.nearest(source.path, "pyproject.toml", "setup.cfg", "setup.py") if source.kind == "Python" else None
    )
    for fact in source.new(Import) if manifest else ():
        root, package = f"{folder_of(str(manifest))}src/", [*fact.module.split("."), ""][1]
        laid_out = f"{root}{package}/__init__.py" in project.files and f"{root}__init__.py" not in project.files
        if (
            fact.module.startswith("src.")
            and laid_out
            and not any(project.precedents(source.path, "src.", Import, partial(_part_of, "src")))
        ):
            examples = islice(project.precedents(source.path, package, Import, partial(_part_of, package)), 3)
            stated = [project.cite(str(manifest), r"^name\b"), *examples]
            yield _finding(
                source, fact.line, stated, "imports through src, which is not installed", f"Import from {package}"
            )


def _part_of(name: str, fact: Import | Use) -> bool:
    return within(fact.module if isinstance(fact, Import) else fact.name, name)


def _finding(source: Source, line: str, stated: list[Citation], problem: str, direction: str) -> Finding:
    return Finding(
        identity=f"{source.path}:{direction}",
        aspect="module system",
        dimension="environment",
        description=f"{source.path} {problem}.",
        severity="significant",
        impact="The file fails when it is loaded.",
        in_result=[source.cite(line)],
        in_context=stated,
        directions=[(direction, "It loads like the rest of the package.")],
    )


CHECK = Check(
    name="module-system",
    summary="CommonJS among ES modules, the reverse, and imports that will not resolve",
    run=each_file(_javascript, _python, unusual("module-system")),
)
