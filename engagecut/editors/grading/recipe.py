"""A recipe: a short list of operations with their strengths, kept as JSON that people can edit."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np

from engagecut.editors.grading.colour import Pixels
from engagecut.editors.grading.operations import OPERATIONS, Operation
from engagecut.errors import EngagecutError
from engagecut.files import require_file
from engagecut.versions import refuse_newer

VERSION = 1
MAX_STEPS = 50
MAX_BYTES = 1_000_000


@dataclass(frozen=True)
class Step:
    op: str
    values: tuple[float, ...]
    """The operation's fields, one after the other."""

    @property
    def operation(self) -> Operation:
        return OPERATIONS[self.op]

    def data(self) -> dict[str, Any]:
        fields = self.operation.fields
        values = np.reshape(self.values, (len(fields), -1)).tolist() if self.operation.points else self.values
        return {"op": self.op, **dict(zip(fields, values, strict=True))}

    def __str__(self) -> str:
        if len(self.values) > 1:
            return self.operation.label
        unit = self.operation.fields[0]
        return f"{self.operation.label} {self.values[0]:+.2f}" + ("" if unit == "amount" else f" {unit}")


@dataclass(frozen=True)
class Recipe:
    """Blur and sharpening run first and the vignette last; the colour steps run in the order given."""

    steps: tuple[Step, ...] = ()

    @classmethod
    def of(cls, strengths: Mapping[str, Any]) -> "Recipe":
        """From each operation's number or numbers: rounded, in range, and without steps that do nothing."""
        steps = []
        for name, operation in OPERATIONS.items():
            if name in strengths:
                values = (
                    np.array(strengths[name], float, ndmin=1).clip(operation.low, operation.high).round(3)
                )
                if values.any() or name == "black_and_white":
                    steps.append(Step(name, tuple((values + 0.0).tolist())))
        return cls(tuple(steps))

    def with_idle_steps(self) -> list[Step]:
        """Its steps in their own order, and at its usual place each missing operation, set to 0."""
        steps, order = list(self.steps), list(OPERATIONS)
        for rank, (name, operation) in enumerate(OPERATIONS.items()):
            if all(step.op != name for step in steps):
                place = next((i for i, step in enumerate(steps) if order.index(step.op) > rank), len(steps))
                steps.insert(place, Step(name, (0.0,) * operation.size))
        return steps

    def stage(self, name: str) -> list[Step]:
        return [step for step in self.steps if step.operation.stage == name]

    def colours(self, rgb: Pixels) -> Pixels:
        """The colour steps alone."""
        for step in self.stage("colour"):
            rgb = step.operation.function(rgb, *step.values)
        return rgb.clip(0, 1)

    def data(self) -> dict[str, Any]:
        return {"version": VERSION, "operations": [step.data() for step in self.steps]}

    def text(self, **notes: Any) -> str:
        """One step a line. `notes` are for the reader, and are ignored when a recipe is read."""
        steps = ",".join(f"\n    {json.dumps(step.data())}" for step in self.steps)
        rest = "".join(f',\n  "{name}": {json.dumps(value)}' for name, value in notes.items())
        return f'{{\n  "version": {VERSION},\n  "operations": [{steps}\n  ]{rest}\n}}\n'

    def __str__(self) -> str:
        return ", ".join(map(str, self.steps)) or "no change"


def labels(steps: Iterable[Step]) -> str:
    return ", ".join(dict.fromkeys(step.operation.label for step in steps))


def load_recipe(path: Path) -> Recipe:
    require_file(path)
    if kind := {".cube": "LUT", ".3dl": "LUT", ".cdl": "CDL"}.get(path.suffix.lower()):
        raise EngagecutError(
            f"{path.name} is a {kind}, not a recipe. Load it in your editing program, "
            "or name the recipe's .json file."
        )
    if path.stat().st_size > MAX_BYTES:
        raise EngagecutError(
            f"{path.name} is over 1 MB, so it is not a recipe. Name the recipe's .json file."
        )
    try:
        # From bytes, json finds the encoding and a byte order mark itself.
        data = json.loads(path.read_bytes(), parse_int=float)
    except json.JSONDecodeError as error:
        raise EngagecutError(
            f"{path.name}, line {error.lineno}, column {error.colno}: {error.msg}. A recipe is JSON."
        ) from None
    except (ValueError, RecursionError, OSError):
        raise EngagecutError(
            f"{path.name} cannot be read as a recipe. Name the recipe's .json file."
        ) from None
    return parse_recipe(data, path.name)


def parse_recipe(data: Any, source: str = "The recipe") -> Recipe:
    if isinstance(data, dict):
        refuse_newer(data.get("version"), source, VERSION)
    if not isinstance(data, dict) or not isinstance(data.get("operations"), list):
        raise EngagecutError(
            f'{source} needs the field "operations", a list such as [{{"op": "exposure", "stops": 0.5}}].'
        )
    if data.get("version", VERSION) != VERSION:
        raise EngagecutError(f'{source}: "version" is not {VERSION}, the one that this engagecut reads.')
    if len(data["operations"]) > MAX_STEPS:
        raise EngagecutError(f'{source}: "operations" has more than {MAX_STEPS} steps. Remove some.')
    steps = enumerate(data["operations"], 1)
    return Recipe(tuple(_parse_step(step, f"{source}, operation {number}") for number, step in steps))


def _parse_step(data: Any, where: str) -> Step:
    name = data.get("op") if isinstance(data, dict) else None
    if not isinstance(name, str):
        raise EngagecutError(f'{where} needs the field "op", one of: {", ".join(OPERATIONS)}.')
    if name not in OPERATIONS:
        choices = get_close_matches(name[:40].lower(), OPERATIONS, 1) or OPERATIONS
        raise EngagecutError(f'{where}: "op" is {name[:40]!r}, which is unknown. Use: {", ".join(choices)}.')
    operation = OPERATIONS[name]
    where, takes = f"{where} ({name})", ", ".join(f'"{field}"' for field in operation.fields)
    if unknown := sorted(data.keys() - {"op", *operation.fields}):
        raise EngagecutError(f"{where} has no field {unknown[0][:40]!r}. It takes {takes}.")
    if len(operation.fields) == 1 and operation.fields[0] not in data:
        raise EngagecutError(f"{where} needs the field {takes}.")
    values: list[float] = []
    count = len(operation.points)
    for field in operation.fields:
        given = data.get(field, [0] * count) if count else [data.get(field, 0)]
        if not (
            isinstance(given, list)
            and len(given) == max(1, count)
            and all(
                type(value) in (int, float) and operation.low <= value <= operation.high for value in given
            )
        ):
            kind = f"a list of {count} numbers ({', '.join(operation.points)})" if count else "a number"
            raise EngagecutError(
                f'{where}: "{field}" must be {kind} from {operation.low} to {operation.high}.'
            )
        values += map(float, given)
    return Step(name, tuple(values))
