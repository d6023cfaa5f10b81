"""Errors that a user can act on. Commands, routes and pages show their text and no traceback."""


class EngagecutError(Exception):
    """Names the cause and the remedy."""


class NotFound(EngagecutError):
    """It does not exist, or it is someone else's: callers cannot tell which."""


class Cancelled(EngagecutError):
    """Raised by a progress callback to stop the work that called it."""
