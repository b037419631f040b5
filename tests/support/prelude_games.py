"""Random legal preludes, invented, in which the cards that never turn over can be varied."""

import random

from journal.games.prelude.cards import DECK, colour, order, value

PLAYERS = ("Amir", "Dieter", "Rumi", "Dave")


class RandomPrelude:
    """`lines` hold cards as `{9H}`, so that `log` can swap others in."""

    def __init__(self, seed):
        self._random = random.Random(seed)
        self.players = PLAYERS[: self._random.randint(2, 4)]
        deck = self._random.sample(DECK, len(DECK))
        self.hands = {name: [deck.pop() for _ in range(5)] for name in self.players}
        self.dealt = {name: list(hand) for name, hand in self.hands.items()}
        self.undealt = deck
        self.shown_at = {}  # the step at which a player's card became public
        self.posed = []  # the GM's card, its step, and the step of its reveal
        self.lines = ["@GM offers rope, rations"]
        self.lines += [f"@{name} holds {_cards(hand)}" for name, hand in self.hands.items()]
        self._dice = dict.fromkeys(self.players, 10)
        for kind in ("opening", *["obstacle"] * 4, "last"):
            self._round(kind)
        for name in self.players:
            faces = (self._random.randint(1, 10) for _ in range(self._dice[name]))
            self.lines.append(f"@{name} rolls {' '.join(map(str, faces))}")

    def log(self, steps=None, swaps=None, gm_card=None):
        lines = [
            line.format_map({card: card for card in DECK} | (swaps or {})) for line in self.lines
        ]
        if gm_card:
            step, card = gm_card
            lines[step - 1] = lines[step - 1].replace(lines[step - 1].split()[2], f"{card},")
        header = f"---\ntitle: A prelude\ngame: prelude\nplayers: {', '.join(self.players)}\n---\n"
        return header + "\n\n".join(lines[:steps]) + "\n"

    def _round(self, kind):
        pick = self._random.choice
        card = pick([each for each in DECK if each not in [posed[0] for posed in self.posed]])
        openers = {"opening": "sets the scene", "last": "calls last cards"}
        self.lines.append(f"@GM {openers.get(kind, f'poses {card}, ' + pick(['each', 'jointly']))}")
        posed_at, plays = len(self.lines), []
        for name, hand in self.hands.items():
            if hand and self._random.random() < 0.65:
                played = hand.pop(self._random.randrange(len(hand)))
                shown = pick(["red", "black"]) if kind == "obstacle" else ""
                self.lines.append(f"@{name} plays {_cards([played])} {shown}")
                plays.append((name, played, shown))
        self.lines.append("@GM reveals")
        self.shown_at |= {played: len(self.lines) for _, played, _ in plays}
        if kind == "obstacle":
            self.posed.append((card, posed_at, len(self.lines)))
        self.lines.append(f"The wind drops, and mile {len(self.lines)} goes by.")
        for name, played, shown in sorted(plays, key=lambda play: -order(play[1])):
            if colour(played) != shown:
                self._effect(name, played)

    def _effect(self, name, card):
        other = self._random.choice([each for each in self.players if each != name])
        move = self._random.choice(["takes fate", "takes rope", "clashes with", "bonds with"])
        self.lines.append(f"@{name} {move} {other * move.endswith('with')}")
        if move == "bonds with":
            self._dice[name] += value(card)
            self._dice[other] += value(card)
        for joiner in self.players if move == "clashes with" else ():
            enough = [each for each in self.hands[joiner] if value(each) >= value(card)]
            if joiner not in (name, other) and enough and self._random.random() < 0.4:
                self.hands[joiner].remove(enough[0])
                self.lines.append(f"@{joiner} joins with {_cards(enough[:1])}")
                self.shown_at[enough[0]] = len(self.lines)


def _cards(cards):
    return " ".join(f"{{{card}}}" for card in cards)
