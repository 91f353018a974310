"""What the checks of conventions share: a new habit, set against those of similar files."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from epistemics.adapters.evaluators.fit.change import Source
from epistemics.adapters.evaluators.fit.check import Dimension, Finding, Fit, Result
from epistemics.adapters.evaluators.fit.context.formatters import prescribed
from epistemics.adapters.evaluators.fit.context.majority import Convention, against, peers
from epistemics.adapters.evaluators.fit.context.origins import is_hand_written
from epistemics.adapters.evaluators.fit.facts import Habit
from epistemics.adapters.evaluators.fit.layout import folder_of
from epistemics.adapters.evaluators.fit.project import Project
from epistemics.adapters.evaluators.fit.tables import table


def unusual(check: str) -> Callable[[Source, Project], Iterator[Result]]:
    """A judge of the topics that `tables/habits.toml` gives to a check."""
    return partial(_judge, check)


def is_held_to_style(source: Source) -> bool:
    return source.role != "example" and is_hand_written(source.path, source.text)


def _judge(check: str, source: Source, project: Project) -> Iterator[Result]:
    habits = source.new(Habit) if is_held_to_style(source) else []
    for habit in habits:
        topic = table("habits.toml")["topics"][habit.topic]
        odd = habit.choice in topic.get("odd", [habit.choice]) and habit.choice not in topic.get("fine", ())
        spared = "shipped" in topic and source.role != "source"
        if topic["check"] != check or not odd or spared or habit.topic in prescribed(project, source.path):
            continue
        yield Fit(f"{source.kind} conventions", "the new code breaks none that similar files clearly keep.")
        ask = partial(_choices, project, habit.topic)
        convention = against(source.path, habit.choice, peers(project, source.path), ask)
        if not convention or topic.get("only", convention.choice) != convention.choice:
            continue
        # Where it is only a matter of style, a file that also takes the usual way has made an exception.
        if "impact" in topic or Habit(habit.topic, convention.choice, line="") not in habits:
            dimension: Dimension = "audience" if check == "audience" else "convention"
            yield breach(source, habit, convention, dimension, topic.get("impact", ""))


def _choices(project: Project, topic: str, file: str) -> Mapping[str, str]:
    return {habit.choice: habit.line for habit in project.facts(file, Habit) if habit.topic == topic}


def breach(
    source: Source, habit: Habit, convention: Convention, dimension: Dimension = "convention", impact: str = ""
) -> Finding:
    return Finding(
        identity=f"{folder_of(source.path)}:{habit.topic}:{habit.choice}",
        aspect=f"{source.kind} conventions",
        dimension=dimension,
        description=f"For {habit.topic}, {source.path} has {habit.choice}, "
        f"where {convention.share} have {convention.choice}.",
        severity="significant" if impact else "minor",
        impact=impact,
        in_result=[source.cite(habit.line)],
        in_context=convention.examples,
        directions=[(f"Change it to {convention.choice}", "It reads like the files around it.")],
    )


def by_name(
    source: Source, project: Project, topic: str, choices: Callable[[str], list[str]], files: list[str]
) -> Iterator[Finding]:
    """For a choice that a new file makes by its path. A path that fits several choices has made none."""
    mine = choices(source.path)

    def ask(file: str) -> Mapping[str, str]:
        return dict.fromkeys(choices(file), "")

    if not source.before and len(mine) == 1 and (convention := against(source.path, mine[0], files, ask)):
        examples = [project.cite(example.path) for example in convention.examples]
        yield breach(source, Habit(topic, mine[0], line=""), replace(convention, examples=examples))
