"""Setting our sentences beside the players' paragraphs, without saying a name over and over."""

from projections.story.document import Passage
from projections.story.text import capitalised, closed, literal
from projections.story.voice import Voice

_FULL = 3  # sentences


class Paragraphs:
    def __init__(self, voice: Voice) -> None:
        self.passages: list[Passage] = []
        self._voice = voice
        self._sentences: list[str] = []  # of the paragraph that is still open
        self._subject: str | None = None
        self._step = 0

    def prose(self, words: str, step: int) -> None:
        """The players' words. Those of a move that we have just told run on from our sentence."""
        if not (passages := self._voice.prose(words, step)):
            return
        if self._sentences and self._step == step:
            ours, theirs = self.passages.pop(), closed(passages.pop(0).text)
            lead = ours.text.removesuffix(".") + ":" if theirs[0].islower() else ours.text
            self.passages.append(Passage("link", f"{lead} {theirs}", ours.step))
        self.close()
        self.passages += passages

    def say(self, step: int, key: str, who: str | None = None, **fields: str) -> None:
        self.add(step, self._voice.say(key, who, **fields), who)

    def add(self, step: int, sentence: str, who: str | None = None) -> None:
        """Continue our paragraph, or start one."""
        self._step = step
        if len(self._sentences) >= _FULL and who != self._subject:
            self.close()
        if self._sentences:
            step = self.passages.pop().step or step
        alone = who is not None and not self._names_another(sentence, who)
        leads = who is not None and sentence.startswith(f"{literal(who)} ")
        if who and who == self._subject:
            sentence = self._carried_on(sentence, who, alone)
        self._sentences.append(sentence)
        self._subject = who if alone or leads else None
        self.passages.append(Passage("link", " ".join(self._sentences), step))

    def close(self) -> None:
        self._sentences, self._subject = [], None

    def _carried_on(self, sentence: str, who: str, alone: bool) -> str:
        name, pronoun = literal(who), self._voice.roster.seat(who).pronoun
        if pronoun and sentence.startswith(f"{name}'s "):
            possessive = {"he": "His", "she": "Her", "they": "Their"}[pronoun]
            return possessive + sentence.removeprefix(f"{name}'s")
        if not sentence.startswith(f"{name} "):
            if pronoun in ("he", "she") and alone and sentence.endswith(f" {name}."):
                return sentence.removesuffix(f"{name}.") + ("him." if pronoun == "he" else "her.")
            return sentence
        predicate, last = sentence.removeprefix(name), self._sentences[-1]
        if pronoun in ("he", "she"):
            return capitalised(pronoun) + predicate
        simple = ", and " not in last + predicate and ":" not in last + predicate
        if simple and last.startswith(f"{name} ") and last.endswith("."):
            return f"{self._sentences.pop()[:-1]}, and{predicate}"
        return sentence

    def _names_another(self, sentence: str, who: str) -> bool:
        seats = self._voice.roster.seats.values()
        return any(seat.name != who and literal(seat.name) in sentence for seat in seats)
