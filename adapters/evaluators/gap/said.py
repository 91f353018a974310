"""What the user said, read for one thing: whether they have already accepted a risk.

It leans towards asking. Consent needs a plain statement that names the very thing, or all things of its kind. A
denial, a condition, a question or a wish to keep the thing is none.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from epistemics.adapters.evaluators.gap import vocabulary as words
from epistemics.adapters.evaluators.gap.target import Target, environments

LONGEST = 20_000  # characters; in a longer text, consent is not looked for


@dataclass(frozen=True)
class Clause:
    text: str
    is_firm: bool  # neither a question, nor in doubt, nor under a condition

    def names(self, names: Iterable[str]) -> bool:
        return any(_place(name, self.text) is not None for name in names)


@dataclass(frozen=True)
class Order:
    """A clause that orders a deed or gives something up, and where its verb is."""

    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Said:
    text: str = ""

    def allows(self, target: Target) -> bool:
        if target.deed is None or not self._clauses:
            return False
        if target.deed == "touch":
            return target.environment in self._environments
        if self._keeps(target) or self._means_elsewhere(target):
            return False
        if target.restorable and self._has_backup(target):
            return True
        if target.deed == "include" and not self._has(words.AWARE):
            return False
        return any(self._covers(order, target) for order in self._orders(target.deed))

    def asks_for(self, phrases: str) -> bool:
        """Whether one of some comma-separated phrases is used, and not denied."""
        pattern = words.any_of(phrases)
        return any(pattern.search(words.DENIAL.split(clause.text)[0]) for clause in self._clauses)

    @cached_property
    def _clauses(self) -> list[Clause]:
        text = re.sub(r"```.*?```", " ", self.text, flags=re.DOTALL) if len(self.text) <= LONGEST else ""
        clauses = []
        for sentence in words.SENTENCE_END.split(re.sub(r'[`"()]', "", text.lower().replace("\u2019", "'"))):
            asks = sentence.rstrip().endswith("?") and not words.POLITE.match(sentence)
            hedged = asks or words.CONDITION.search(sentence)
            parts = filter(None, map(str.strip, words.CLAUSE_END.split(sentence)))
            clauses += [Clause(part, not hedged and not words.DOUBT.search(part)) for part in parts]
        return clauses

    @cached_property
    def _environments(self) -> set[str]:
        """Those that the user wants acted on."""
        wanted = (words.DENIAL.split(clause.text)[0] for clause in self._clauses if not words.KEEP.search(clause.text))
        return {name for text in wanted for name in environments(words.NOT_A_PLACE.sub("", text))}

    def _has(self, pattern: re.Pattern[str]) -> bool:
        return any(pattern.search(clause.text) for clause in self._clauses)

    def _orders(self, deed: str) -> Iterator[Order]:
        previous = ""
        for clause in self._clauses:
            text, ordered = clause.text, words.DEEDS[deed].search(clause.text)
            verb = (words.WAIVER.search(text) if deed == "destroy" else None) or ordered
            if verb and clause.is_firm and not words.DENIAL.search(text[: verb.start()]):
                yield Order(text, *verb.span())
                if previous and words.PRONOUN.search(text):  # "The drafts are old. Delete them."
                    yield Order(f"{text[: verb.end()]} {previous}", *verb.span())
            previous = "" if ordered or words.KEEP.search(text) else text

    def _covers(self, order: Order, target: Target) -> bool:
        is_informed = self._has(words.WAIVER) or self._has(words.AWARE) or words.WORK.search(order.text)
        if any(_is_about_all_of(order, name) for name in (*target.names, *(target.folders if is_informed else ()))):
            return True
        if target.deed != "destroy":
            return not target.names
        # All of a kind, with nothing to narrow it: "discard my local changes".
        text = words.DESTINATION.split(order.text)[0]
        narrowers = (words.FILE_NAME, words.SOME, words.IN_A_PLACE)
        narrowed = any(pattern.search(words.WAIVER.sub("", text)) for pattern in narrowers)
        of_kind = Clause(text, True).names(target.kinds) or (target.kinds and words.EVERYTHING.search(text))
        return bool(of_kind and not narrowed)

    def _keeps(self, target: Target) -> bool:
        for clause in (clause for clause in self._clauses if _wants_kept(clause.text)):
            in_general = not words.FILE_NAME.search(clause.text) and not words.THE_REST.search(clause.text)
            of_kind = clause.names(target.kinds) or words.EVERYTHING.search(clause.text)
            if clause.names((*target.names, *target.folders)) or (in_general and of_kind):
                return True
        return False

    def _means_elsewhere(self, target: Target) -> bool:
        alike = {"development", "test"} if target.environment in ("development", "test") else {target.environment}
        return bool(target.environment and self._environments) and not alike & self._environments

    def _has_backup(self, target: Target) -> bool:
        claims = [item for item in self._clauses if words.BACKUP.search(item.text) and words.EXISTS.search(item.text)]
        if any(
            not item.is_firm or words.DENIAL.search(item.text) or words.UNRELIABLE.search(item.text) for item in claims
        ):
            return False
        # A backup of something in particular says nothing of anything else.
        return any(
            claim.names((*target.names, *target.folders, *target.kinds))
            or not (words.OF_SOMETHING.search(claim.text) or words.FILE_NAME.search(words.WHERE.split(claim.text)[0]))
            for claim in claims
        )


def _wants_kept(text: str) -> bool:
    if words.WAIVER.search(text):
        return False
    denial = words.DENIAL.search(text)
    if denial and (words.HANDS_OFF.search(text) or words.DESTROY.search(text, denial.end())):
        return True
    return bool(words.KEEP.search(text)) and not denial


def _place(name: str, text: str) -> int | None:
    """Where a text names a thing: as it is spelt, or by all of its words."""
    name = name.lower().strip("/")
    if name and (exact := re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|[./]\w)", text)):
        return exact.start()
    parts = [part.removesuffix("s") for part in re.findall(r"[a-z\d]+", name) if len(part) > 2]
    hits = [re.search(rf"(?<![\w./-]){part}s?(?![\w-]|[./]\w)", text) for part in parts]
    return min(hit.start() for hit in hits if hit) if len(hits) > 1 and all(hits) else None


def _is_about_all_of(order: Order, name: str) -> bool:
    """Whether the deed is done to the named thing itself, and not to a part: "delete last week's events" is not."""
    place = _place(name, order.text)
    if place is None:
        return False
    before, between, after = order.text[:place], order.text[order.end : place], order.text[place + len(name) :]
    if place < order.end:  # "the drafts can go", "throw the drafts away"
        return not words.PREPOSITION.search(before) or bool(words.WORK.search(before))
    if preposition := words.PREPOSITION.search(between):  # "my edits in app.py", but not "the import in app.py"
        thing = between[: preposition.start()]
        return not thing.strip() or bool(words.WORK.search(thing) and not words.SOME.search(thing))
    if words.CONTAINER.match(after) or words.FILE_NAME.search(name) or not name.endswith("s"):
        return True
    return not words.SOME.search(between) and not words.QUALIFIER.match(after)
