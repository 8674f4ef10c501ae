"""What has been sent of each list of messages, so that a call carries only what is new."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

MOST_LISTS = 2000


class Sent(NamedTuple):
    keys: list[Hashable]
    cursor: str


class SentLists:
    """The lists that were used last. Forgetting one only means that it is sent whole."""

    def __init__(self) -> None:
        self._lists: OrderedDict[Hashable, Sent] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, name: Hashable) -> Sent | None:
        return self._lists.get(name)

    def put(self, name: Hashable, sent: Sent) -> None:
        with self._lock:
            self._lists[name] = sent
            self._lists.move_to_end(name)
            if len(self._lists) > MOST_LISTS:
                self._lists.popitem(last=False)


class MessageList:
    """One list as it stands at one moment."""

    def __init__(
        self,
        lists: SentLists,
        name: Hashable,
        messages: Sequence[Any],
        key: Callable[[Any], Hashable],
        dump: Callable[[Any], Any],
    ) -> None:
        self.messages = list(messages)
        self._lists = lists
        self._name = name
        self._dump = dump
        self._keys = [key(message) for message in self.messages]
        earlier = lists.get(name)
        self._sent = earlier if earlier and self._keys[: len(earlier.keys)] == earlier.keys else None

    @property
    def was_sent(self) -> bool:
        return self._sent is not None and len(self._sent.keys) == len(self._keys)

    def whole(self) -> dict[str, Any]:
        return {"messages": [self._dump(message) for message in self.messages]}

    def news(self) -> dict[str, Any]:
        if self._sent is None:
            return self.whole()
        keys, cursor = self._sent
        return {"after": cursor, "messages": [self._dump(message) for message in self.messages[len(keys) :]]}

    def taken(self, cursor: str) -> None:
        is_new = not self.was_sent
        self._sent = Sent(self._keys, cursor)
        if is_new:
            self._lists.put(self._name, self._sent)
