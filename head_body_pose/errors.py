"""The one exception that users are meant to read."""


class InputError(ValueError):
    """A file, frame or setting cannot be used; the message names the cause."""


class SeveralCameras(InputError):
    """A recording has the images of several cameras, on these `topics`, and none was chosen."""

    def __init__(self, cause: str, topics: list[str]) -> None:
        super().__init__(cause)
        self.topics = topics
