"""Finds the editor that draws an edit, or states it for an editing program."""

from importlib import import_module
from typing import Any

from engagecut.editors.contract import Effect
from engagecut.editors.native import Native
from engagecut.editors.timeline.model import Edit
from engagecut.errors import EngagecutError

_PACKAGES = {"grade": "grading", "restyle": "restyle", "camera": "camera"}


def effect_of(edit: Edit, width: int, height: int) -> Effect:
    return _ask(edit, "build", width, height)


def native_of(edit: Edit, width: int, height: int) -> Native:
    return _ask(edit, "native", width, height)


def _ask(edit: Edit, builder: str, width: int, height: int) -> Any:
    module = import_module(f"engagecut.editors.{_PACKAGES[edit.kind]}.effect")
    try:
        return getattr(module, builder)(edit.params, width, height, edit.frames)
    except (KeyError, TypeError, ValueError) as error:
        raise EngagecutError(
            f"The edit of the {edit.kind} {edit.action!r} has missing or wrong values. "
            "Undo changes to suggestions.json, or run `engagecut suggest` again."
        ) from error
