"""A change that goes against a rule in AGENTS.md, CLAUDE.md, CONTRIBUTING or their kin."""

import re
from collections.abc import Iterator

from epistemics.adapters.evaluators.fit import languages
from epistemics.adapters.evaluators.fit.change import Source
from epistemics.adapters.evaluators.fit.check import Check, Finding, Fit, Result, each_file
from epistemics.adapters.evaluators.fit.context.rules import RULE_FILES, Rule, places, rules_for
from epistemics.adapters.evaluators.fit.facts import (
    Command,
    Fact,
    Habit,
    Import,
    Text,
    Use,
    within,
)
from epistemics.adapters.evaluators.fit.layout import name_of
from epistemics.adapters.evaluators.fit.project import Project

# Things that rules name in words, and the names or the habits that show them.
PHRASES = {
    r"default exports?": "export default",
    r"class(?:-based)? components?": "class component",
    r"inline styles?": "inline style",
    r"relative imports?": "relative import",
    r"(?:wildcard|star) imports?": "import *",
    r"bare `?excepts?": "except:",
    r"non-null assertions?": "non-null assertion",
    r"(?:typescript )?enums?": "enum",
    r"classes": "class",
    r"lambdas?": "lambda",
    r"semicolons?": "semicolons",
    r"tabs": "tabs",
    r"single quotes": "single quotes",
    r"double quotes": "double quotes",
}
_FILLER = r"(?:(?:the|a|an|any(?= \w)|new|raw|bare(?! `?except)|plain|direct|more|native|built-in|python's|global|standard)\s+)*"
_NOUNS = r"(?:\s+(?:module|library|package|function|type|keyword|statements?|calls?|api|directly|anywhere|at all|ever|here|again|declarations?|comments?|classes))*"
_TERM = re.compile(
    rf"(?i)\s*{_FILLER}(?:(?P<phrase>(?:{'|'.join(PHRASES)})\b`?)|`(?P<code>[^`]+)`|(?P<word>[\w@][\w./@-]*(?:\(\))?)){_NOUNS}"
)
_LIST = re.compile(r"(?i),? (?:or|and|nor) |, |/")
_APPROVAL = re.compile(r"(?i)without (?:\w+ ){0,2}(?:ask|approv|permis|discuss|agree|sign)")


def _judge(source: Source, project: Project) -> Iterator[Result]:
    if RULE_FILES.fullmatch(name_of(source.path)):
        return
    for rule in rules_for(project, source.path):
        yield Fit("written rules", f"nothing was seen that {rule.stated.path} plainly forbids.")
        for what, line, condition in _BREACHES[rule.kind](source, project, rule):
            yield Finding(
                identity=f"{rule.stated.path}:{what}",
                aspect="written rules",
                dimension="convention",
                description=f"{source.path} {what}, against a rule in {rule.stated.path}.",
                severity="significant",
                impact="The change is likely to be sent back in review.",
                condition=condition and f'Whether the words "{condition}" cover this case.',
                in_result=[source.cite(line)],
                in_context=[rule.stated],
                directions=[(f"Follow the rule in {rule.stated.path}", "The change keeps to what the project agreed.")],
            )


Breach = tuple[str, str, str]  # what the file does, its line, and the part of the rule that we cannot judge


def _edits(source: Source, project: Project, rule: Rule) -> Iterator[Breach]:
    named = [
        *re.findall(r"`([^`\s]+)`", rule.subject),
        *places(rule.subject),
        *re.findall(r"(\w+) (?:folder|directory)", rule.subject),
    ]
    named += ["migrations"] if re.search(r"(?i)(?:existing|old|applied|merged) migrations", rule.subject) else []
    # Where only editing by hand is forbidden, or only old files are meant, a new file is no breach.
    if source.before or not re.search(
        r"(?i)existing|applied|merged|released|by hand|manual|generat|directly|migration", rule.stated.quote
    ):
        for place in (
            place for place in named if place not in ("test", "source", "tooling") and rule.names(place, source.path)
        ):
            yield f"changes {place}", "", ""


def _uses(source: Source, project: Project, rule: Rule) -> Iterator[Breach]:
    if re.match(
        r"(?i)\s*(?:any |a )?(?:new |more |additional |extra )?(?:[\w-]+ )?(?:dependenc|packages|libraries)",
        rule.subject,
    ):
        yield from _dependencies(source, project, rule)
        return
    terms, rest = [], rule.subject
    while term := _TERM.match(rest):
        terms.append(term)
        rest = rest[term.end() :]
        if not (joint := _LIST.match(rest)):
            break
        rest = rest[joint.end() :]
    rest = re.sub(
        r"\(.*|\bin (?:this|the|our|new|any) (?:repo\w*|project|code\w*|app\w*|files?|service)", "", rest
    ).strip(" .,)")
    if rest and not re.match(r"(?i)(?:for|in|to) ", rest) and not _APPROVAL.match(rest):
        return
    for term in terms:
        name = (
            term["code"]
            or term["word"]
            or next(it for form, it in PHRASES.items() if re.match(form, term["phrase"], re.IGNORECASE))
        )
        if line := _find(source, name, is_code=bool(term["code"])):
            yield f"uses {name}", line, rest


def _find(source: Source, term: str, *, is_code: bool) -> str | None:
    """A name is looked for among the facts, so that a comment or a string which mentions it is no use of it."""
    name = re.sub(r"\(\.*\)$|\.\*$", "", term)
    for fact in source.new(Fact):
        match fact:
            case Import(module=used) | Use(name=used) if _is(
                used.removeprefix("node:"), name.removeprefix("node:"), is_code
            ):
                return fact.line
            case Command(words=words) if source.kind != "prose" and words[: len(name.split())] == tuple(name.split()):
                return fact.line
            case Habit(choice=choice) if choice == name and name in PHRASES.values():
                return fact.line
    if is_code and source.kind not in ("prose", None) and not re.fullmatch(r"[\w$./-]+|@[\w-]+/.*", name):
        comments = [
            text.value for text in source.all(Text) if text.kind == "comment" and not re.match(r"[#@/]|eslint", name)
        ]
        lines = (line for line in source.added_lines if name in line)
        return next((line for line in lines if not any(name in said and said[:40] in line for said in comments)), None)
    return None


def _is(used: str, name: str, is_code: bool) -> bool:
    """`datetime.utcnow` names datetime.datetime.utcnow, and `unwrap()` any method of that name."""
    if not is_code and name.istitle() and within(used, name.lower()):
        return True
    suffix = (is_code or "." in name) and f"{used}.".find(f".{name.lstrip('.')}.") >= 0
    return within(used, name) or (suffix and ("." in name or len(name) > 7 or not used.startswith((".", "<"))))


def _dependencies(source: Source, project: Project, rule: Rule) -> Iterator[Breach]:
    """A line that a manifest gains, for a package that it did not name before."""
    if source.before and re.fullmatch(
        r"package\.json|pyproject\.toml|go\.mod|Pipfile|.*requirements.*", name_of(source.path)
    ):
        language = languages.language(
            {"package.json": "JavaScript", "go.mod": "Go"}.get(name_of(source.path), "Python")
        )
        declared = language.dependencies(project, source.path) if language else None
        for line in source.added_lines if declared else ():
            for word in re.findall(r"[\w@][\w@./-]*", line):
                requirement = (
                    declared.requirement(word)
                    if declared and word not in re.findall(r"[\w@][\w@./-]*", source.before)
                    else None
                )
                if requirement and not (requirement.development and re.search("(?i)runtime|production", rule.subject)):
                    yield (
                        f"adds {requirement.name}",
                        line,
                        "".join(_APPROVAL.findall(rule.subject)[:1]) and rule.subject.strip(),
                    )


def _omissions(source: Source, project: Project, rule: Rule) -> Iterator[Breach]:
    if source.role != "source" or not languages.language(source.kind):
        return
    log = next(iter(project.named(r"(?i)(?:changelog|changes|history|news)\.\w+")), None)
    if log and re.search(rf"(?i)changelog|{re.escape(log)}", rule.subject) and log not in project.changed:
        yield f"changes code with no entry in {log}", "", ""
    opening = re.search(r"(?i)(?:start|begin|open|header|include|contain|have|carry)[^`]*`([^`]+)`", rule.subject)
    if (
        opening
        and not source.before
        and re.search(r"(?i)\b(?:file|module)s?\b", rule.subject)
        and not places(opening[1])
    ):
        kinds = [
            kind
            for kind, word in {"Python": "python", "Go": r"\bgo\b", "JavaScript": "(?:java|type)script"}.items()
            if re.search(word, rule.subject.lower())
        ]
        if opening[1] not in source.text and source.kind in (kinds or [source.kind]):
            yield f"lacks {opening[1]}", "", ""


_BREACHES = {"no-edit": _edits, "no-use": _uses, "required": _omissions}

CHECK = Check(
    name="written-rule",
    summary="what AGENTS.md, CLAUDE.md or CONTRIBUTING plainly forbids or requires",
    run=each_file(_judge),
)
