"""Our questions in the form of AskUserQuestion, and its answers in ours."""

import re
from typing import Any

from epistemics import Answer, Question
from epistemics.adapters.channels.screen import harmless
from epistemics.adapters.hosts.claude_code.event import TAG

MOST_OPTIONS = 4


def payload(question: Question) -> dict[str, Any]:
    """The evidence is part of the text, because that is the only thing that we can be sure the user saw."""
    return {
        "question": harmless(f"{question.context}\n\n{question.question} {TAG}{question.run} {question.id}]"),
        "header": "Before this" if question.protocol == "syneidesis" else "Does it fit",
        "multiSelect": False,
        "options": [{"label": label, "description": effect} for label, (_, effect) in _options(question).items()],
    }


def address(item: object) -> tuple[str, str] | None:
    """The run and the request that one question of a call claims to be."""
    text = item.get("question") if isinstance(item, dict) else None
    found = re.findall(rf"{re.escape(TAG)}(\w+) ([\w-]+)\]", text) if isinstance(text, str) else []
    return found[-1] if found else None


def is_faithful(item: dict[str, Any], question: Question) -> bool:
    """Whether the user sees our very words and options, white space aside."""

    def essence(asked: dict[str, Any]) -> list[object]:
        texts = [asked.get("question"), *(value for option in asked["options"] for _, value in sorted(option.items()))]
        return [bool(asked.get("multiSelect")), *("".join(str(text).split()) for text in texts)]

    options = item.get("options")
    well_formed = isinstance(options, list) and all(isinstance(option, dict) for option in options)
    return well_formed and essence(item) == essence(payload(question))


def answer(item: dict[str, Any], question: Question, response: dict[str, Any]) -> Answer | None:
    """None if the user gave none to this question: it was reworded, or the dialog was idle or came back empty."""
    if not is_faithful(item, question):
        return None
    answers, notes = response.get("answers"), response.get("annotations")
    chosen = answers.get(item["question"]) if isinstance(answers, dict) and "afkTimeoutMs" not in response else None
    if not isinstance(chosen, str) or not chosen.strip():
        return None
    note = notes.get(item["question"]) if isinstance(notes, dict) else None
    text = str(note.get("notes") or "") if isinstance(note, dict) else ""
    if chosen in (options := _options(question)):
        return Answer(option=options[chosen][0], text=text)
    return Answer(text=f"{chosen}\n{text}".strip())


def _options(question: Question) -> dict[str, tuple[str, str]]:
    """Each label's id and effect. Where there are too many, the last one stays: it is the way to decline."""
    *first, last = question.options
    offered = [*first[: MOST_OPTIONS - 1], last, *question.shortcuts][:MOST_OPTIONS]
    return {option.label: (option.id, option.effect or option.label) for option in offered}
