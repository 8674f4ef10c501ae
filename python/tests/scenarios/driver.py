from abc import ABC, abstractmethod


class Driver(ABC):
    """One agent of a real framework, under its adapter. Its instruction is "Be brief.", and it keeps its history.

    Attributes:
        script: Its model's `Script`.
        conversation: For the adapter. `user` is `False` if it serves nobody.
        tools: By name, functions that take a call's arguments as one dictionary. The framework must let any through,
            and show the model the text of an error that one raises.
        options: The adapter's keyword arguments.
        helper: Another driver or None. Its agent is the sub-agent behind the tool `helper`, which takes a `request`.
    """

    def __init__(self, script, conversation, tools, options, helper):
        self.script = script
        self.conversation = conversation
        self.tools = tools
        self.options = options
        self.helper = helper

    @abstractmethod
    def connect(self, custody):
        """Makes a new adapter over this client, as a new process would. It is called before the first turn too."""

    @abstractmethod
    def turn(self, text):
        """Runs the agent on the user's message, and raises whatever ends the run."""

    @abstractmethod
    def summarize(self, summary):
        """Has the framework put this summary in place of the history, by the next request."""

    @abstractmethod
    def inject(self, tool, args, result):
        """Adds a call and its result to the history, as a client might."""

    @abstractmethod
    def stored(self):
        """The history that the framework keeps, as text."""
