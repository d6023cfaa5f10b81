"""Errors that a user can act on. Commands, routes and pages show their text and no traceback."""

import shlex
import sys
from importlib.util import find_spec

# Many environments have torch for reasons of their own, without the rest of its extra.
_ALSO_NEEDS = {"learn": ("onnx", "sklearn")}


class EngagecutError(Exception):
    """Names the cause and the remedy."""


class NotFound(EngagecutError):
    """It does not exist, or it is someone else's: callers cannot tell which."""


class Cancelled(EngagecutError):
    """Raised by a progress callback to stop the work that called it."""


def require_extra(extra: str, module: str, purpose: str) -> None:
    if not all(map(find_spec, (module, *_ALSO_NEEDS.get(extra, ())))):
        # pip adds an extra to the copy that is installed, whether from a wheel, git or a checkout.
        command = shlex.join([sys.executable, "-m", "pip", "install", f"engagecut[{extra}]"])
        raise EngagecutError(f"{purpose} needs the `{extra}` extra. Add it with: {command}")
