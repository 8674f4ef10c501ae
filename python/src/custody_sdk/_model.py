"""Results are views of the server's JSON. Nothing is checked, and a field is converted only when it is read."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

Decoder = Callable[[Any], Any]


class Model:
    """A result, with its fields as attributes. An optional field that the server left out is `None`."""

    # Its fields of one fixed value, which tell it from the other classes of a union.
    _constants: ClassVar[Mapping[str, object]] = {}

    def __init__(self, json: dict[str, Any]) -> None:
        self._json = json

    def to_dict(self) -> dict[str, Any]:
        """The JSON as the server sent it, with any fields that this version of the package does not know."""
        return self._json

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._json == other._json

    def __repr__(self) -> str:
        names = _names_of(type(self))
        fields = ", ".join(f"{names.get(key, key)}={value!r}" for key, value in self._json.items())
        return f"{type(self).__name__}({fields})"

    # Hidden from type checkers, which would otherwise accept any misspelt field.
    if not TYPE_CHECKING:

        def __getattr__(self, name):
            """A field that a newer server has added."""
            key = re.sub(r"_(.?)", lambda match: match[1].upper(), name)
            if name.startswith("_") or key not in self._json:
                raise AttributeError(f"{type(self).__name__} has no field {name!r}")
            return self._json[key]


class _Field:
    def __init__(self, key: str, decoder: Callable[[], Decoder] | None) -> None:
        self.key = key
        self._decoder = decoder

    def __set_name__(self, owner: type[Model], name: str) -> None:
        self._name = name

    def __get__(self, model: Model | None, owner: type[Model]) -> Any:
        if model is None:
            return self
        value = model._json.get(self.key)
        if value is not None and self._decoder:
            value = vars(model)[self._name] = self._decoder()(value)
        return value


def field(key: str, decoder: Callable[[], Decoder] | None = None) -> Any:
    """The attribute for a key of the JSON. `decoder` is deferred, since it may name a class defined further down."""
    return _Field(key, decoder)


def list_of(item: Decoder) -> Decoder:
    return lambda value: [item(each) for each in value] if isinstance(value, list) else value


def dict_of(item: Decoder) -> Decoder:
    return lambda value: {key: item(each) for key, each in value.items()}


def one_of(*classes: type[Model]) -> Decoder:
    """Picks the class that fits best. A kind that only a newer server knows must not pass for a known one."""

    def decode(value: Any) -> Any:
        if isinstance(value, list):
            return [decode(each) for each in value]
        if not isinstance(value, dict):
            return value
        possible = [each for each in classes if each._constants.items() <= value.items()]
        return max(possible, key=lambda each: _fit(each, value), default=Model)(value)

    return decode


def _fit(model: type[Model], value: dict[str, Any]) -> tuple[int, int]:
    keys = _names_of(model).keys()
    return len(keys & value.keys()), -len(keys)


def _names_of(model: type[Model]) -> dict[str, str]:
    """The attribute for each key of the JSON."""
    return {each.key: name for name, each in vars(model).items() if isinstance(each, _Field)}


def joined(pages: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """The pages of one document, as that document."""
    whole, *rest = pages
    for page in rest:
        for key, value in page.items():
            if isinstance(value, list):
                whole[key] += value
    return {**whole, "next": None}
