"""Turns a file into facts. Each reader, and its grammar, is loaded when a file first needs it."""

import re
from functools import cache
from importlib import import_module
from typing import cast

from epistemics.adapters.evaluators.fit.documents import parse
from epistemics.adapters.evaluators.fit.facts import Address, Fact, Language, Text, Unreadable
from epistemics.adapters.evaluators.fit.layout import name_of

LARGEST = 500_000  # characters; nobody writes more by hand

# Each kind of file, with the names that mark it and the function that reads it. The first match counts.
KINDS = {
    "Python": (r".+\.pyw?", "python.source:facts"),
    "JavaScript": (r".+\.[cm]?[jt]sx?", "javascript.source:facts"),
    "Go": (r".+\.go", "go.source:facts"),
    "shell": (r".+\.(?:sh|bash)|pre-(?:commit|push)|commit-msg|post-(?:merge|checkout)", "shell:facts"),
    "SQL": (r".+\.sql", "sql:facts"),
    "component": (r".+\.(?:vue|svelte)", "markup:component"),
    "template": (r".+\.(?:html?|jinja2?|j2|njk|hbs|ejs|tmpl|gohtml|twig)", "markup:template"),
    "style sheet": (r".+\.(?:css|scss|less)", "styles:facts"),
    "prose": (r".+\.(?:mdx?|markdown|rst|adoc)", "prose:facts"),
    "Dockerfile": (r"(?:docker|container)file(?:[.-][\w.-]+)?|.+\.dockerfile", "recipes:dockerfile"),
    "Makefile": (r"(?:gnu)?makefile|.+\.mk|justfile", "recipes:makefile"),
    "package.json": (r"package\.json", "recipes:package_scripts"),
    "settings": (r"(?:pyproject|epistemics)\.toml|pipfile|[jt]sconfig(?:\.\w+)?\.json", ""),
    "manifest": (
        r"setup\.cfg|.*requirements.*\.(?:txt|in)|go\.(?:mod|sum)|.+[.-]lock(?:\.\w+|b)?"
        r"|\.env\..+",
        "",
    ),
    "proxy settings": (r".+\.conf(?:\.template)?|caddyfile", "recipes:proxy"),
    "YAML": (r".+\.ya?ml|(?:devcontainer|vercel)\.json|netlify\.toml", "recipes:yaml"),
}
_FAMILIES = {"Python": "Python", "JavaScript": "JavaScript", "component": "JavaScript", "Go": "Go"}
_SHEBANGS = {"shell": r"#!.*\b(?:ba|da|a)?sh\b", "Python": r"#!.*\bpython"}
_URL = re.compile(r"\b[a-z][a-z0-9+]{1,30}://(?:[^\s/@]{1,200}@)?([A-Za-z0-9][\w.-]*)(?::(\d{2,5}))?(?=[/?\s\"']|$)")
_HOST_AND_PORT = re.compile(r"([a-z][\w-]*|127\.0\.0\.1):(\d{4,5})(?:/\S*)?")
_DSN = re.compile(r"\bhost=([a-z][\w.-]*) (?:\w+=\S+ ){0,5}port=(\d{4,5})\b")


def kind(path: str, text: str = "") -> str | None:
    name = name_of(path).lower()
    if (found := _kind(name)) or "." in name:
        return found
    return next((kind for kind, pattern in _SHEBANGS.items() if re.match(pattern, text)), None)


def family(kind: str | None) -> str | None:
    """The programming language of a kind of file, if it has one."""
    return _FAMILIES.get(kind or "")


def language(kind: str | None) -> Language | None:
    return cast(Language, import_module(f"{__name__}.{name.lower()}")) if (name := family(kind)) else None


def facts(path: str, text: str) -> list[Fact]:
    """Raises `Unreadable`."""
    found = kind(path, text)
    module, _, function = KINDS[found][1].partition(":") if found else ("", "", "")
    if not module:
        return []
    if len(text) > LARGEST:
        raise Unreadable("it is too large to have been written by hand")
    try:
        read: list[Fact] = list(getattr(import_module(f"{__name__}.{module}"), function)(path, text))
    except RecursionError:
        raise Unreadable("it nests too deeply") from None
    for fact in [fact for fact in read if isinstance(fact, Text) and fact.kind == "string"]:
        bare = _HOST_AND_PORT.fullmatch(fact.value) or _DSN.search(fact.value)
        for host, port in [bare.groups()] if bare else _URL.findall(fact.value) if "://" in fact.value else ():
            read.append(Address(host, int(port) if port else None, line=fact.line))
    return list(dict.fromkeys(read))


def verify(path: str, text: str) -> None:
    """A closer look at the syntax, which only a changed file is worth. Raises `Unreadable`."""
    if kind(path) == "settings":
        parse(path, text)
    elif (found := kind(path)) in ("Python", "JavaScript"):
        import_module(f"{__name__}.{found.lower()}.source").verify(path, text)


@cache
def _kind(name: str) -> str | None:
    return next((kind for kind, (pattern, _) in KINDS.items() if re.fullmatch(pattern, name)), None)
