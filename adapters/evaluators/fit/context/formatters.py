"""What the project's editor, formatter and linter settings prescribe."""

import configparser
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from epistemics.adapters.evaluators.fit import languages
from epistemics.adapters.evaluators.fit.documents import dig, strings
from epistemics.adapters.evaluators.fit.facts import Citation, Unreadable
from epistemics.adapters.evaluators.fit.layout import folders_above, matches
from epistemics.adapters.evaluators.fit.project import Project

_PRETTIER = (
    ".prettierrc",
    ".prettierrc.json",
    ".prettierrc.yaml",
    ".prettierrc.yml",
    ".prettierrc.json5",
    ".prettierrc.toml",
    *(f"{name}.{suffix}" for name in (".prettierrc", "prettier.config") for suffix in ("js", "cjs", "mjs")),
)
_ESLINT = (".eslintrc.json", ".eslintrc", ".eslintrc.js", ".eslintrc.cjs", "eslint.config.js", "eslint.config.mjs")
_ESLINT_RULES = (
    ("quotes", "quotes", {"single": "single quotes", "double": "double quotes"}),
    ("semi", "semicolons", {"always": "semicolons", "never": "no semicolons"}),
)
_BIOME = {
    "quoteStyle": ("quotes", {"single": "single quotes", "double": "double quotes"}),
    "semicolons": ("semicolons", {"always": "semicolons", "asNeeded": "no semicolons"}),
    "indentStyle": ("indentation", {"tab": "tabs", "space": "spaces"}),
}


class Prescribed(NamedTuple):
    choice: str
    stated: Citation


def prescribed(project: Project, path: str) -> dict[str, Prescribed]:
    """By topic, in the words of the habits. A formatter overrules the editor."""
    return project.once(_prescribed, path)


def _prescribed(project: Project, path: str) -> dict[str, Prescribed]:
    found = dict(_editor(project, path))
    with suppress(Unreadable):
        for formatter in {"JavaScript": (_eslint, _prettier, _biome), "Python": (_python,)}.get(
            languages.kind(path) or "", ()
        ):
            found |= formatter(project, path)
    return found


def _editor(project: Project, path: str) -> Iterator[tuple[str, Prescribed]]:
    settings: dict[str, tuple[str, str]] = {}
    for folder in (folder for folder in folders_above(path) if f"{folder}.editorconfig" in project.files):
        file = f"{folder}.editorconfig"
        config = configparser.ConfigParser(
            interpolation=None, strict=False, allow_no_value=True, inline_comment_prefixes="#;"
        )
        try:
            config.read_string("[ ]\n" + re.sub(r"(?m)^[ \t]+", "", project.text(file) or ""))
        except configparser.Error:
            raise Unreadable(f"{file}: it could not be read") from None
        for section in reversed(config.sections()):
            if section.strip() and matches(path.removeprefix(folder), section.replace("**.", "**/*.")):
                settings = {key: ((value or "").lower(), file) for key, value in config[section].items()} | settings
        if config[" "].get("root", "") == "true":
            break
    style, size = settings.get("indent_style", ("", "")), settings.get("indent_size", ("", ""))[0]
    if style[0] in ("tab", "space"):
        choice = "tabs" if style[0] == "tab" else f"{size} spaces" if size.isdecimal() else "spaces"
        yield "indentation", Prescribed(choice, project.cite(style[1], rf"indent_style\s*=\s*{style[0]}"))
    for topic, key, form in ("line endings", "end_of_line", "lf|crlf"), ("line length", "max_line_length", r"\d+"):
        if key in settings and re.fullmatch(form, settings[key][0]):
            yield topic, Prescribed(settings[key][0], project.cite(settings[key][1], key))


def _prettier(project: Project, path: str) -> Iterator[tuple[str, Prescribed]]:
    file = project.nearest(path, *_PRETTIER) or project.nearest(path, "package.json")
    data = (_spelt_out(project, file) if file.endswith("js") else project.data(file)) if file else None
    options = dig(data, "prettier", default={}) if file and file.endswith("package.json") else dig(data, default={})
    for override in dig(options, "overrides", default=[]):
        if any(matches(path, pattern) for pattern in strings(dig(override, "files", default=object()))):
            options = options | dig(override, "options", default={})
    if not file or not options:
        return
    said = {key: str(value).lower() for key, value in options.items()}
    quotes = "single quotes" if said.get("singleQuote") == "true" else "double quotes"
    yield "quotes", Prescribed(quotes, project.cite(file, "singleQuote", '"prettier"', r"\w"))
    ends = "no semicolons" if said.get("semi") == "false" else "semicolons"
    yield "semicolons", Prescribed(ends, project.cite(file, "semi", '"prettier"', r"\w"))
    if said.get("useTabs") == "true" or "tabWidth" in said:
        step = "tabs" if said.get("useTabs") == "true" else f"{said['tabWidth']} spaces"
        yield "indentation", Prescribed(step, project.cite(file, "useTabs.*true", "tabWidth"))


def _spelt_out(project: Project, file: str) -> dict[str, str]:
    """Settings that are a program count only if they build on nothing else."""
    text = project.text(file) or ""
    return {} if re.search(r"\.\.\.|overrides", text) else dict(re.findall(r"(\w+): *(true|false|\d+)", text))


def _biome(project: Project, path: str) -> Iterator[tuple[str, Prescribed]]:
    file = project.nearest(path, "biome.json", "biome.jsonc")
    data = dig(project.data(file), default={}) if file else {}
    options = dig(data, "formatter", default={}) | dig(data, "javascript", "formatter", default={})
    for key, (topic, choices) in _BIOME.items() if options.get("enabled", True) and "overrides" not in data else ():
        if choice := choices.get(dig(options, key, default="")):
            yield topic, Prescribed(choice, project.cite(str(file), key))


def _eslint(project: Project, path: str) -> Iterator[tuple[str, Prescribed]]:
    """Its settings may be a program, which is never run, so only a rule that is spelt out counts."""
    file = project.nearest(path, *_ESLINT)
    for rule, topic, choices in _ESLINT_RULES if file else ():
        found = re.findall(rf"""\b{rule}["']?: *\[\s*\S+,\s*["'](\w+)""", project.text(str(file)) or "")
        if len(found) == 1 and found[0] in choices:
            yield topic, Prescribed(choices[found[0]], project.cite(str(file), rf"\b{rule}\b"))


def _python(project: Project, path: str) -> Iterator[tuple[str, Prescribed]]:
    for file in filter(
        None, (project.nearest(path, name) for name in ("setup.cfg", ".flake8", "pyproject.toml", "ruff.toml"))
    ):
        text = project.text(file) or ""
        if (found := re.search(r"(?m)^(?:max-)?line[-_]length\s*=\s*(\d+)", text)) and "E501" not in text:
            yield "line length", Prescribed(found[1], Citation(file, found[0]))
        if found := re.search(r"""(?m)^quote-style\s*=\s*["'](single|double)["']""", text):
            yield "quotes", Prescribed(f"{found[1]} quotes", Citation(file, found[0]))
