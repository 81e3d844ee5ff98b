"""The fields of a request. An unknown one is refused, and a refusal never repeats what was given."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from clinscribe.errors import InputError

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=5000)]


class Fields(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @classmethod
    def checked(cls, given: object) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise InputError(problems(error.errors())) from None


def problems(errors: Any) -> str:
    """Pydantic's own message would repeat the input."""
    return "; ".join(f"`{'.'.join(str(part)[:30] for part in each['loc'])}`: {each['msg']}" for each in errors[:4])
