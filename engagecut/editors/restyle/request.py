"""What a user asks for. It needs no torch, so a wrong request is refused at once."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from engagecut.errors import EngagecutError, require_extra
from engagecut.records import Record

Sampler = Literal["langevin", "metropolis", "hamiltonian"]
MAX_PHRASE = 200


class Search(Record):
    sampler: Sampler = "langevin"
    strength: Annotated[float, Field(ge=0, le=1)] | None = None
    """None samples it (ABAE)."""
    evaluations: int = Field(default=640, ge=128, le=20_000)
    count: int = Field(default=10, ge=1, le=30)
    seed: int = Field(default=0, ge=0, lt=2**63)


class Request(Record):
    attribute: str
    search: Search = Search()
    ratings: Path | None = None
    rated: dict[str, Path] | None = None
    """By name, the only pictures that `ratings` may refer to. Without it they lie beside that file."""
    weights: Path | None = None
    cache_dir: Path | None = None
    """For the rated pictures' embeddings, in place of the usual cache."""

    @property
    def memorability(self) -> bool:
        return self.ratings is None and self.attribute.casefold() in ("memorable", "memorability")


def request_for(
    attribute: str,
    ratings: str | Path | None = None,
    weights: str | Path | None = None,
    rated: dict[str, Path] | None = None,
    cache_dir: Path | None = None,
    **search: Any,
) -> Request:
    """`search` holds fields of `Search`, where None stands for the default."""
    words = " ".join(attribute.split())
    if not any(map(str.isalnum, words)) or len(words) > MAX_PHRASE:
        raise EngagecutError(
            f"Say how the picture should look, such as scary or calm, in at most {MAX_PHRASE} characters."
        )
    if unknown := sorted(set(search) - set(Search.model_fields)):
        raise EngagecutError(
            f"There is no option {unknown[0]}. Choose from {', '.join(Search.model_fields)}."
        )
    try:
        options = Search(**{name: value for name, value in search.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        raise EngagecutError(f"The option {fault['loc'][0]} is wrong: {fault['msg']}.") from None
    files = {"ratings": ratings, "weights": weights, "rated": rated, "cache_dir": cache_dir}
    request = Request.model_validate({"attribute": words, "search": options, **files})
    for module in ("torch", "transformers", "sklearn"):
        require_extra("learn", module, "Restyling")
    if request.memorability:
        require_extra(
            "memorability", "resmem", "Memorability uses ResMem, which is for non-commercial use only. It"
        )
    return request
