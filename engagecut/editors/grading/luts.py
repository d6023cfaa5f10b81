"""A recipe as a `.cube` or an ASC CDL, with a note of whatever the format cannot hold."""

from collections.abc import Callable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from engagecut.editors.grading.colour import Pixels, saturation
from engagecut.editors.grading.recipe import Recipe, labels
from engagecut.editors.native import Cdl

CUBE_SIZE = 65
_GAINS = ("exposure", "contrast", "temperature", "tint")


def lattice(levels: Pixels) -> Pixels:
    """Every triple of `levels`, channels first. The first channel changes fastest."""
    return np.array(np.meshgrid(*[levels.astype(np.float32)] * 3, indexing="ij")[::-1])


def beyond_luts(recipe: Recipe) -> str:
    """The steps that no mapping of colours holds."""
    return labels(step for step in recipe.steps if step.operation.stage != "colour")


def beyond_cdl(recipe: Recipe) -> str:
    """The colour steps that keep a recipe from being a CDL."""
    others = labels(step for step in recipe.stage("colour") if step.op not in (*_GAINS, "saturation"))
    return "" if exact_cdl(recipe) else others or "this order of steps"


def cube_bytes(recipe: Recipe) -> bytes:
    return cube_of(recipe.colours, beyond_luts(recipe))


def cube_of(mapping: Callable[[Pixels], Pixels], not_held: str) -> bytes:
    colours = mapping(lattice(np.linspace(0, 1, CUBE_SIZE))).reshape(3, -1).T
    lost = f"# Not held: {not_held}\n" if not_held else ""
    header = f'TITLE "engagecut grade"\n# For sRGB or Rec. 709 values\n{lost}LUT_3D_SIZE {CUBE_SIZE}\n'
    return (header + "%.5f %.5f %.5f\n" * len(colours) % tuple(colours.ravel().tolist())).encode()


def exact_cdl(recipe: Recipe) -> Cdl | None:
    """The colour steps as a CDL, if they are one."""
    cdl, grid = _simple_steps(recipe), lattice(np.linspace(0, 1, 17))
    return cdl if np.abs(_apply(cdl, grid) - recipe.colours(grid)).max() < 0.5 / 255 else None


def nearest_cdl(recipe: Recipe) -> tuple[Cdl, float]:
    """Also the mean error, in levels of 255, over colours of up to moderate saturation."""
    from scipy.optimize import least_squares

    grid = saturation(lattice(np.linspace(0, 1, 11)), -0.5).astype(float)
    wanted, start = recipe.colours(grid), _simple_steps(recipe)

    def unpack(numbers: Pixels) -> Cdl:
        slope, offset, power = (tuple(row) for row in numbers[:9].reshape(3, 3).round(9).tolist())
        return Cdl(slope, offset, power, float(numbers[9]))

    fit = least_squares(
        lambda numbers: (_apply(unpack(numbers), grid) - wanted).ravel(),
        [*start.slope, *start.offset, *start.power, start.saturation],
        bounds=([0] * 3 + [-np.inf] * 3 + [0.1] * 3 + [0], np.inf),
        diff_step=1e-4,
    )
    return unpack(fit.x), float(np.abs(fit.fun).mean() * 255)


def cdl_file(recipe: Recipe) -> tuple[bytes, list[str]]:
    """The XML, and notes on what it leaves out."""
    notes = [f"A CDL cannot hold: {beyond_luts(recipe)}. Left out."] if beyond_luts(recipe) else []
    cdl = exact_cdl(recipe)
    if cdl is None:
        cdl, levels = nearest_cdl(recipe)
        notes.append(
            f"A CDL cannot hold: {beyond_cdl(recipe)}. This is the nearest CDL, off by "
            f"{levels:.1f} of 255 levels on average. A .cube holds every colour step."
        )
    root = Element("ColorDecisionList", xmlns="urn:ASC:CDL:v1.01")
    correction = SubElement(SubElement(root, "ColorDecision"), "ColorCorrection", id="engagecut")
    sop = SubElement(correction, "SOPNode")
    SubElement(sop, "Description").text = " ".join([f"{recipe}.", *notes])
    for name, values in (("Slope", cdl.slope), ("Offset", cdl.offset), ("Power", cdl.power)):
        SubElement(sop, name).text = " ".join(f"{value:.6f}" for value in values)
    SubElement(SubElement(correction, "SatNode"), "Saturation").text = f"{cdl.saturation:.6f}"
    indent(root)
    return tostring(root, "UTF-8", xml_declaration=True) + b"\n", notes


def _simple_steps(recipe: Recipe) -> Cdl:
    ends, richness = np.array([[0.0, 1.0]] * 3), 1.0
    for step in recipe.steps:
        if step.op in _GAINS:
            ends = step.operation.function(ends, *step.values)
        richness *= {"saturation": 1 + step.values[0], "black_and_white": 0}.get(step.op, 1)
    slope, offset = (tuple(row.round(6).tolist()) for row in (ends[:, 1] - ends[:, 0], ends[:, 0]))
    return Cdl(slope, offset, (1.0, 1.0, 1.0), round(richness, 6))


def _apply(cdl: Cdl, rgb: Pixels) -> Pixels:
    slope, offset, power = np.reshape([cdl.slope, cdl.offset, cdl.power], (3, 3, 1, 1, 1))
    sloped = rgb * slope + offset
    # Unclamped, as OpenColorIO reads a CDL unless told otherwise: the power leaves negative values alone.
    return saturation(np.where(sloped > 0, np.abs(sloped) ** power, sloped), cdl.saturation - 1).clip(0, 1)
