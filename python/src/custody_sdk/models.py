"""The results of calls."""

from ._generated.models import *  # noqa: F403
from ._model import Model as Model
