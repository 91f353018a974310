"""The base of all data that crosses a boundary: frozen, closed to unknown fields, and refused in one line."""

from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, ValidationError

from epistemics.fsm.errors import BadInput

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @classmethod
    def parse(cls, data: object, what: str) -> Self:
        """Raises `BadInput`, naming the first field that is wrong."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            problem = {
                "extra_forbidden": "is not a known field; remove or rename it",
                "missing": "is missing; add it",
                "model_type": "must be a JSON object",
            }.get(first["type"], f"is wrong: {first['msg']}")
            raise BadInput(f"in {what}, {where} {problem}" if where else f"{what} {problem}") from None
