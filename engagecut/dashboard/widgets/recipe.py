"""A slider for every number of a recipe, and for every operation that it does not use yet."""

from typing import Any

import streamlit as st

from engagecut.editors.grading.operations import OPERATIONS
from engagecut.editors.grading.recipe import Recipe, Step


def recipe_sliders(start: Recipe, key: str) -> Recipe:
    """A new `key` puts the sliders back to `start`."""
    steps = start.with_idle_steps()
    singles = [index for index, step in enumerate(steps) if len(step.values) == 1]
    singles.sort(key=lambda index: steps[index].operation.stage != "colour")
    columns = st.columns(4, gap="medium")
    for place, index in enumerate(singles):
        step = steps[index]
        value = _slider(
            columns[place % 4], step.operation.label, step, 0, f"{key}-{index}", step.operation.hint
        )
        steps[index] = Step(step.op, (value,))
    others = [index for index in range(len(steps)) if index not in singles]
    with st.expander("Curves, colour bands, and black and white"):
        names = [
            steps[i].operation.label.capitalize() + " (in use)" * (steps[i] in start.steps) for i in others
        ]
        for tab, index in zip(st.tabs(names), others, strict=True):
            steps[index] = _panel(tab, steps[index], f"{key}-{index}")
            if steps[index].op == "black_and_white":
                wanted = any(step.op == "black_and_white" for step in start.steps)
                grey = tab.toggle("Make it black and white", wanted, key=f"{key}-{index}-on")
    return Recipe(
        tuple(step for step in steps if (grey if step.op == "black_and_white" else any(step.values)))
    )


def _panel(tab: Any, step: Step, key: str) -> Step:
    operation = OPERATIONS[step.op]
    tab.caption(operation.hint)
    values: list[float] = []
    for field in operation.fields:
        points = operation.points or ("",)
        for column, point in zip(tab.columns(len(points)), points, strict=True):
            label = f"{field.replace('_', ' ')} {point}".strip()
            values.append(_slider(column, label, step, len(values), f"{key}-{len(values)}"))
    return Step(step.op, tuple(values))


def _slider(column: Any, label: str, step: Step, index: int, key: str, hint: str | None = None) -> float:
    low, high = float(step.operation.low), float(step.operation.high)
    notch = 1.0 if step.op == "hue" else 0.01
    return column.slider(label.capitalize(), low, high, step.values[index], notch, key=key, help=hint)
