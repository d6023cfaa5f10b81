from .errors import EngagecutError as EngagecutError
from .models.analysis import analyze as analyze
