"""The one exception that bad input raises."""

from attention.base.i18n import Translator


class InputError(ValueError):
    """Input that cannot be used. It holds a message key and its details, so a page can translate it."""

    def __init__(self, key: str, /, **details: object) -> None:
        super().__init__(key)
        self.key, self.details = key, details

    def message(self, t: Translator) -> str:
        return t(f"error.{self.key}", **self.details)

    def kept(self) -> "InputError":
        """A copy that is safe to store.

        The raised error's traceback keeps alive all the data that was being read.
        """
        return InputError(self.key, **self.details)

    def __str__(self) -> str:
        return self.message(Translator("en"))


def excerpt(text: object, length: int = 40) -> str:
    """Enough of someone's text to recognise it in a message."""
    text = str(text)[: length + 1].encode(errors="replace").decode()
    return text if len(text) <= length else text[:length] + "…"
