"""The one error that users are meant to see."""


class InputError(ValueError):
    """Unusable input. The message is one line that names the cause and the remedy."""

    def __init__(self, message: str) -> None:
        super().__init__(" ".join(message.split()))
