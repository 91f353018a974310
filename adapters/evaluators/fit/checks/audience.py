"""Text that does not suit the project's readers: its language, its spelling, and whether it is translated."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from epistemics.adapters.evaluators.fit import languages
from epistemics.adapters.evaluators.fit.change import Source
from epistemics.adapters.evaluators.fit.check import Check, Finding, Fit, Result, each_file
from epistemics.adapters.evaluators.fit.checks.habits import breach, unusual
from epistemics.adapters.evaluators.fit.context.majority import FEW, Convention, against, peers
from epistemics.adapters.evaluators.fit.context.rules import RULE_FILES
from epistemics.adapters.evaluators.fit.context.tongues import spellings, tongue
from epistemics.adapters.evaluators.fit.documents import leaves, parse
from epistemics.adapters.evaluators.fit.facts import Citation, Fact, Habit, Text
from epistemics.adapters.evaluators.fit.layout import folder_of, name_of
from epistemics.adapters.evaluators.fit.project import MOST_READ, Project
from epistemics.adapters.evaluators.fit.tables import table

_CODES = "ar|bg|ca|cs|da|de|el|en|es|fa|fi|fr|he|hi|hu|id|it|ja|ko|nb|nl|no|pl|pt|ro|ru|sv|th|tr|uk|ur|vi|zh|cn|kr"
_LOCALE = re.compile(rf"(?i)(?:^|(?<=[/._-]))(?:{_CODES})(?:[-_][a-z]{{2,4}})?(?=/|\.\w+$)")
_MULTILINGUAL = re.compile(r"(?i)(?:^|/)(?:locales?|i18n|l10n|translations?|lang|messages)[/.]|licen[sc]e|conduct")
# Each kind of text, what we call it, and how many telling words it takes to be sure of its language.
TEXTS = {"prose": ("text", 3), "label": ("interface text", 2), "comment": ("comments", 4), "string": ("messages", 3)}
_SENTENCE = re.compile(r"[^\W\d_](?![A-Z])[^\s=<>/]*(?: [^\s=<>/]+){2,}|[^\x00-\x7f]{4}.*")


def _language(source: Source, project: Project) -> Iterator[Result]:
    if _LOCALE.search(source.path) or _MULTILINGUAL.search(source.path):
        return
    for kind, (topic, least) in TEXTS.items():
        added = _texts(source.new(Text), kind) if kind == "prose" or source.role == "source" else []
        if not (mine := _tongue(added, least)):
            continue
        others: dict[str, list[Text]] = {}
        for file in _readers(source, project, kind):
            texts = _texts(source.old if file == source.path else project.facts(file, Text), kind)
            if _tongue(texts) == mine:
                yield Fit("language", f"the new text is in {mine}, like what the project has.")
                break
            others |= {file: texts} if texts else {}
        else:
            # Labels are too short to tell one by one, so the files are heard together.
            usual = _tongue([text for texts in others.values() for text in texts])
            if usual and usual != mine and (len(others) >= FEW or source.path in others or kind == "prose"):
                examples = [Citation(file, _longest(texts).line) for file, texts in others.items()]
                habit, convention = (
                    Habit(topic, mine, line=_longest(added).line),
                    Convention(usual, examples, len(others)),
                )
                impact = "" if kind == "comment" else f"Readers who expect {usual} may not understand it."
                yield replace(breach(source, habit, convention, "audience", impact), aspect="language")


def _texts(facts: Iterable[Fact], kind: str) -> list[Text]:
    texts = [fact for fact in facts if isinstance(fact, Text) and fact.kind == kind]
    return [text for text in texts if kind != "string" or _SENTENCE.fullmatch(text.value)]


def _tongue(texts: list[Text], least: int = 2) -> str | None:
    return tongue(" ".join(text.value for text in texts), least)


def _readers(source: Source, project: Project, kind: str) -> list[str]:
    """The files with the same audience. Documents in a folder of their own may have another than the README."""
    files = peers(project, source.path)
    if kind == "prose":
        files = list(
            islice((file for file in project.around(source.path) if languages.kind(file) == "prose"), MOST_READ)
        )
        files = [file for file in files if not RULE_FILES.fullmatch(name_of(file))]
        beside = [file for file in files if folder_of(file) == folder_of(source.path)]
        files = beside if len(beside) >= FEW else files
    return [*([source.path] if source.before else []), *(file for file in files if not _LOCALE.search(file))]


def _longest(texts: list[Text]) -> Text:
    return max(texts, key=lambda text: (len(text.value), text.line))


def _spelling(source: Source, project: Project) -> Iterator[Result]:
    def ask(file: str) -> dict[str, str]:
        shown = (text for text in project.facts(file, Text) if text.kind in ("prose", "label"))
        return {f"{name} spelling": text.line for text in shown for name in spellings(text.value)}

    added = [
        (f"{name} spelling", text)
        for text in source.new(Text)
        if text.kind in ("prose", "label")
        for name in spellings(text.value)
    ]
    if len({name for name, _ in added}) == 1 and not _LOCALE.search(source.path):
        name, text = added[0]
        if convention := against(source.path, name, _readers(source, project, text.kind)[bool(source.before) :], ask):
            yield breach(source, Habit("English", name, line=text.line), convention, "audience")


def _catalogues(source: Source, project: Project) -> Iterator[Result]:
    """A message that one language gains and the others lack, where they used to be complete."""
    if not (source.before and _LOCALE.search(source.path) and source.path.endswith((".json", ".yml", ".yaml", ".arb"))):
        return
    shape = _LOCALE.sub("*", source.path)
    old = _keys(parse(source.path, source.before))
    added = _keys(project.data(source.path)) - old
    others = {
        file: _keys(project.data(file))
        for file in project.under(folder_of(shape.partition("*")[0]))
        if file != source.path and _LOCALE.sub("*", file) == shape
    }
    if lacking := [file for file, keys in others.items() if old <= keys and added - keys]:
        key = min(added - others[lacking[0]])
        yield Finding(
            identity=f"{source.path}:{'.'.join(key)}",
            aspect="translations",
            dimension="audience",
            description=f"{source.path} gains {'.'.join(key)}, which {lacking[0]} does not have.",
            severity="significant",
            impact="Readers in that language see the key, or another language.",
            in_result=[project.cite(source.path, re.escape(key[-1]))],
            in_context=[project.cite(file, r"\w") for file in lacking],
            directions=[("Add the message to every language", "All readers get it in their own.")],
        )


def _keys(data: object) -> set[tuple[str, ...]]:
    """Rails puts a catalogue under the code of its language."""
    return {keys[1:] if len(keys) > 1 and re.fullmatch(_CODES, keys[0]) else keys for keys, _ in leaves(data) if keys}


def _mirroring(source: Source, project: Project) -> Iterator[Result]:
    habit = next((habit for habit in source.new(Habit) if habit.choice == "left and right"), None)
    others = (it for file in peers(project, source.path) for it in project.facts(file, Habit))
    if habit and "rtl" not in source.text and habit not in others:
        pages = (project.cite(file, "dir=.rtl") for file in project.named(r"(?:index|base|layout)\.html"))
        stated = [page for page in pages if "rtl" in page.quote]
        stated += [
            project.cite(file, r"\w") for file in project.named(r"(?:ar|he|fa|ur)(?:[-_]\w+)?\.(?:json|ya?ml|po)")
        ]
        if stated:
            finding = breach(
                source,
                habit,
                Convention("start and end", stated, 0),
                "audience",
                table("habits.toml")["topics"]["sides"]["impact"],
            )
            yield replace(
                finding,
                description=f"{source.path} fixes left and right, but {stated[0].path} is for right-to-left readers.",
            )


CHECK = Check(
    name="audience",
    summary="text in another language or spelling, untranslated, or inaccessible",
    run=each_file(_language, _spelling, _catalogues, unusual("audience"), _mirroring),
)
