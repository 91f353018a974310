"""Editors. `embedded` carries out the directions that need no judgment; with `none`, every change is the caller's."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from epistemics.adapters.editors.embedded import EmbeddedEditor
from epistemics.adapters.models.choice import Choice, is_model, is_model_name
from epistemics.fsm.errors import BadInput
from epistemics.fsm.ports import Editor, Reply

if TYPE_CHECKING:
    from pydantic_ai.models import Model

    from epistemics.fsm.step import AdaptRequest

EditorChoice: TypeAlias = "Editor | Model | str"


def choose_editor(choice: EditorChoice) -> Editor | None:
    if is_model(choice) or (isinstance(choice, str) and is_model_name(choice)):
        return _ModelEditor(Choice.of(choice))
    if not isinstance(choice, str):
        return choice  # type: ignore[return-value]  # A model object was taken above.
    name = choice.strip().lower()
    if name not in ("", "none", "embedded"):
        raise BadInput(f"there is no editor {choice!r}; choose embedded, none or PROVIDER:MODEL")
    return EmbeddedEditor() if name == "embedded" else None


@dataclass(frozen=True)
class _ModelEditor:
    """pydantic-ai is slow to load, so that waits for the first edit, and happens off the event loop."""

    choice: Choice

    async def adapt(self, request: "AdaptRequest") -> Reply:
        import asyncio
        from importlib import import_module

        model = await asyncio.to_thread(import_module, f"{__name__}.model")
        reply: Reply = await model.adapt(self.choice, request)
        return reply
