"""The exceptions that refuse a request, with a message for the user."""


class Refusal(Exception):
    """The request is not allowed. The message gives the reason and the next step."""

    def message_naming(self, name: str) -> str:
        """Return the message with this character's name, for an action on several characters."""
        return f"{name}: {self}"


class NamedRefusal(Refusal):
    """A refusal whose message already names the character whom it concerns."""

    def message_naming(self, name: str) -> str:
        return str(self)


class AlreadySo(Refusal):
    """What was asked for would change nothing."""
