"""Editors. `embedded` carries out the directions that need no judgment; with `none`, every change is the caller's."""

from epistemics.adapters.editors.embedded import EmbeddedEditor
from epistemics.fsm.errors import BadInput
from epistemics.fsm.ports import Editor


def choose_editor(choice: Editor | str) -> Editor | None:
    if not isinstance(choice, str):
        return choice
    name = choice.strip().lower()
    if name not in ("", "none", "embedded"):
        raise BadInput(f"there is no editor {choice!r}; choose embedded or none")
    return EmbeddedEditor() if name == "embedded" else None
