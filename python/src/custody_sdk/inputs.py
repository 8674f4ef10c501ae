"""The shapes of the dictionaries that calls take, for type checkers."""

from ._generated.inputs import *  # noqa: F403
