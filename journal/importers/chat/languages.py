"""Speech in a game's own language, which only those players could read whose characters know it."""

from journal.importers.chat.message import Message

# The languages that everyone in a game knows, as its rules and their translations call them.
_COMMON = {"common", "común", "comun", "comum", "commun", "comune", "gemeinsprache"}
_COMMON |= {"taldane", "basic", "galactic basic", "reikspiel", "lowgothic", "low gothic"}


def keep_to_speakers(message: Message, *languages: str) -> None:
    """Unless all are common, the message becomes private and says what it was spoken in."""
    rare = next((name for name in languages if name and name.casefold() not in _COMMON), None)
    if rare:
        message.private = True
        if message.text:
            message.text = f"*(in {rare[0].upper()}{rare[1:60]})* {message.text}"
