from .errors import EngagecutError as EngagecutError
