"""The rules that a project has written down, as far as a sentence says plainly what is forbidden or required."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from epistemics.adapters.evaluators.fit.facts import QUOTED, Citation
from epistemics.adapters.evaluators.fit.layout import folder_of, folders_above, matches, name_of, role
from epistemics.adapters.evaluators.fit.project import Project

RULE_FILES = re.compile(
    r"(?i)(?:agents?|claude|gemini|contributing|conventions|style_?guide|copilot-instructions)(?:\.(?:md|rst|txt))?|\.(?:cursor|windsurf|cline)rules|.+\.mdc"
)
SHARED_FOLDERS = (".github/", "docs/", ".claude/", ".cursor/rules/")

_USE = r"use|using|import|importing|call|calling|add|adding|introduce|introducing|write|writing|run|running|install|depend on|rely on|read|access|leave|commit|throw|raise|create|put"
_EDIT = r"edit|editing|modify|modifying|change|changing|touch|touching|hand-edit|update|alter"
_NEVER = (
    r"never|do not|don't|must not|mustn't|should not|shouldn't|may not|must never|should never|avoid|not allowed to"
)
_VERBS = rf"(?:(?:ever|manually|directly)\s)?(?P<verb>(?:{_USE}|{_EDIT})(?:(?:,| or| and|, or) (?:{_USE}|{_EDIT}|delete|remove|rename))*)"
_BANNED = r"forbidden|banned|prohibited|disallowed|not allowed|not permitted|deprecated|off[- ]limits|frozen|read-only"
_PASSIVE = r"used|imported|called|added|edited|modified|changed|touched"
# Each form of a prohibition, with what it forbids.
_FORMS = tuple(
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?P<what>.+?) (?:is|are) (?:strictly )?(?P<verb>{_BANNED})(?P<where>.*)",
        rf"(?P<what>.+?) (?:{_NEVER}|is not to) be (?P<verb>{_PASSIVE})(?P<where>.*)",
        rf"(?P<where>.*?)\b(?:{_NEVER}) {_VERBS}\b ?(?P<what>.*)",
        r"(?P<where>)(?:please )?(?:no|avoid|never) (?P<what>.+)",
        r"(?P<where>.*?\b(?:use|prefer|with|through|via|are|is)\b.+?)(?:,? (?:instead of|rather than|never|not)|(?<=[`\w]) over|\((?:not|never)) (?:with |via |through )?(?P<what>.+)",
    )
)
_ONLY = re.compile(
    rf"(?i)only (?P<where>.+?) (?:may|can|should) (?:{_USE}) (?P<what>.+)|(?P<it>.+?) (?:may|can|must|should) only be (?:{_PASSIVE}) (?P<there>.+)"
)
_REQUIRES = re.compile(
    r"(?i)(?:every|each|all|any)\b(?P<where>.*?)\b(?:must|needs?|requires?|has to|should|gets)\b(?P<what>.+)"
)
_ALWAYS = re.compile(
    r"(?i)(?=always|.*\b(?:every|each|all) )(?P<where>)(?P<what>(?:always )?(?:add|update|record|start|begin)\b.+)"
)
_HEDGE = re.compile(
    r"(?i)\b(?:if|when|unless|where possible|user-\w+|notable|significant|breaking|public|features?|release)\b"
)
_EXCEPT = re.compile(
    r"(?i)\b(?:except|outside|other than|apart from|but not|(?:is|are) (?:fine|ok|allowed)|may be used)\b"
)
_REASON = re.compile(
    r"(?i)\b(?:because|since|as it|so that|so\b|which|instead\b(?! of))|, (?:use|prefer|go|call|it|they|we)\b"
)
_SPAN = "\x00"  # stands for a code span while a sentence is taken apart


@dataclass(frozen=True)
class Rule:
    kind: Literal["no-use", "no-edit", "required"]
    subject: str  # what it is about, with its code spans
    stated: Citation
    only_in: tuple[str, ...] = ()  # paths, or the role "test" or "source"
    not_in: tuple[str, ...] = ()

    def covers(self, path: str) -> bool:
        def holds(place: str) -> bool:
            return role(path) == place or self.names(place, path)

        return (not self.only_in or any(map(holds, self.only_in))) and not any(map(holds, self.not_in))

    def names(self, place: str, path: str) -> bool:
        return matches(path, place) or matches(path, folder_of(self.stated.path) + place)


def rules_for(project: Project, path: str) -> Iterator[Rule]:
    """A file of rules speaks for the folder that it is in."""
    for folder in dict.fromkeys([*folders_above(path), *SHARED_FOLDERS]):
        yield from (rule for rule in project.once(_in_folder, folder) if rule.covers(path) and rule.stated.path != path)


def places(words: str) -> tuple[str, ...]:
    paths = [word.rstrip(".") for word in re.findall(r"[\w.*/-]+", words)]
    found = [
        path
        for path in paths
        if re.search(r"\w/|\*\.|\w\.(?:py|[jt]sx?|go|json|ya?ml|toml|md|sql|lock|txt|css|rst)$", path)
    ]
    plain = re.sub(r"`[^`]*`", "", words)
    roles = {
        "test": r"\btests?\b(?!/)",
        "tooling": r"\bscripts?\b(?!/)",
        "source": r"\b(?:production|library|app\w*|shipped) code",
    }
    return (*found, *(name for name, sign in roles.items() if re.search(sign, plain, re.IGNORECASE)))


def _in_folder(project: Project, folder: str) -> list[Rule]:
    return [
        rule for file in project.inside(folder) if RULE_FILES.fullmatch(name_of(file)) for rule in _read(project, file)
    ]


def _read(project: Project, file: str) -> Iterator[Rule]:
    from epistemics.adapters.evaluators.fit.languages.prose import passages

    for passage in passages(project.text(file) or ""):
        text = re.sub(
            r"`+([^`]+)`+|\*\*|__(?=\s)", lambda it: f"`{it[1].replace(' ', _SPAN)}`" if it[1] else "", passage.text
        )
        clauses = re.split(
            r"(?<!e\.g)(?<!i\.e)[.!;:](?:\s+|$)|\s[-–—]+\s|—", _led(passage.lead, text.replace("’", "'"))
        )
        exempt = [place for clause in clauses[1:] if _EXCEPT.search(clause) for place in places(clause)]
        for position, clause in enumerate(clauses):
            start = " ".join(clause.replace(_SPAN, " ").split()[:3]).strip("`")
            line = next((line for line in passage.lines if start in line), passage.lines[0])
            before = clauses[position - 1] if position else ""
            yield from _rule(clause[:400].strip(), before, Citation(file, line.strip()[:QUOTED]), exempt)


def _led(lead: str, item: str) -> str:
    """An item under "Never:" or "Banned libraries" carries that meaning, though it does not say so."""
    if re.search(rf"(?i)\b(?:{_NEVER}|no)\b", item.partition(".")[0]) or len(lead) > 80:
        return item
    if re.search(rf"(?i)\b(?:(?:{_NEVER}) (?:{_EDIT})|off[- ]limits|frozen|read-only)\b", lead):
        return f"Never edit {item}"
    if re.search(rf"(?i)\b(?:{_NEVER}|{_BANNED}|don'ts)\b", lead) and not re.search(r"(?i)\bdo'?s?\b(?! not)", lead):
        return f"Never {item}" if re.match(rf"(?i)(?:{_USE}|{_EDIT})\b", item) else f"Never use {item}"
    return item


def _rule(clause: str, before: str, stated: Citation, exempt: list[str]) -> Iterator[Rule]:
    if only := _ONLY.fullmatch(clause):
        if allowed := places(only["where"] or only["there"]):
            yield Rule("no-use", (only["what"] or only["it"]).replace(_SPAN, " "), stated, (), allowed)
    elif found := next(filter(None, (form.fullmatch(clause) for form in _FORMS)), None):
        what, *exception = _EXCEPT.split(_REASON.split(found["what"])[0], 1)
        where, *aside = _EXCEPT.split(found["where"], 1)
        allowed = (*exempt, *places(" ".join(exception + aside)))
        verb = found.groupdict().get("verb") or " ".join(what.split()[:1])
        if re.search(
            rf"(?i)\b(?:{_EDIT}|edits|changes|edited|modified|changed|touched|off.limits|frozen|read-only)\b", verb
        ):
            if not re.search(r"(?i)\b(?:if|when|unless|without (?!ask|approv|permis))", clause):
                yield Rule("no-edit", what if places(what) or "`" in what else f"{what} {before}", stated, (), allowed)
        elif (allowed or not exception + aside) and not re.search(r"(?i)\b(?:if|when)\b", where):
            what, *scope = re.split(r"(?i)\b(?:in|inside|under|within|from)\b(?= (?!`?from))", what, maxsplit=1)
            lead = " ".join(re.findall(r"(?i)\b(?:in|inside|under)\b.*", where)) or re.sub(
                r"(?i)\b(?:use|prefer|with|through|via)\b.*", "", where
            )
            only_in = places(" ".join([*scope, lead]))
            subject = what if only_in or not scope else f"{what}in{scope[0]}"
            yield Rule("no-use", subject.replace(_SPAN, " "), stated, only_in, allowed)
    elif (found := _REQUIRES.fullmatch(clause) or _ALWAYS.fullmatch(clause)) and not _HEDGE.search(clause):
        yield Rule("required", clause.replace(_SPAN, " "), stated, places(found["where"]), tuple(exempt))
