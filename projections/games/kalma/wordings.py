"""Every sentence that we add to a Kalma story. Each says only what an event says."""

WORDINGS: dict[str, tuple[str, ...]] = {
    # A scene that the players left without a word.
    "opens present": (
        "{name} [turns|turned] to {thing}.",
        "For {name}, the next thing at stake [is|was] {thing}.",
        "{name} [spends|spent] a breath on {thing}.",
        "Now it [is|was] a matter of {thing}, for {name}.",
    ),
    "opens past": (
        "{name} [goes|went] back into the past, by way of {thing}.",
        "There [is|was] a piece of {name}'s past in {thing}.",
        "Through {thing}, {name} [returns|returned] to an earlier time.",
    ),
    "opens bare": ("{name} [spends|spent] a breath.", "Another breath of {name}'s [goes|went]."),
    "opens theft": (
        "{name} [sets|set] out to steal breath.",
        "{name} [goes|went] after someone else's breath.",
        "Once more, {name} [turns|turned] thief.",
    ),
    "opens final": ("The time [has|had] come for {name}'s last act.",),
    "opens death": ("{name} [breathes|breathed] out for the last time.",),
    "wants to": (
        "{name} [wants|wanted] {wish}",
        "{name} [means|meant] {wish}",
        "{name} [hopes|hoped] {wish}",
        "{name} [sets|set] out {wish}",
    ),
    "wants": ("{name} [wants|wanted] {wish}", "{name} [is|was] after {wish}"),
    "wishes": (
        "What {name} [wants|wanted] [is|was] this: {wish}",
        "{name} [has|had] one aim: {wish}",
    ),
    "frail succeeds": (
        "{name}'s body [does|did] not fail {him}.",
        "{name} [has|had] the strength, and [succeeds|succeeded].",
        "Frailty [does|did] not stop {name}.",
    ),
    "tired succeeds": (
        "{name}'s wits [do|did] not fail {him}.",
        "{name} [is|was] not too tired, and [succeeds|succeeded].",
        "Tiredness [does|did] not stop {name}.",
    ),
    "lonely succeeds": (
        "{name}'s ties to others [hold|held].",
        "Loneliness [does|did] not get the better of {name}.",
        "{name} [is|was] not too lonely to succeed.",
    ),
    "succeeds": ("{name} [succeeds|succeeded].", "It [goes|went] {name}'s way."),
    "frail fails": (
        "{name}'s body [fails|failed] {him}.",
        "{name} [is|was] too frail.",
        "{name} [has|had] not the strength.",
    ),
    "tired fails": (
        "{name} [is|was] too tired.",
        "{name}'s wits [fail|failed] {him}.",
        "Tiredness [gets|got] the better of {name}.",
    ),
    "lonely fails": (
        "{name} [is|was] too much alone.",
        "Loneliness [defeats|defeated] {name}.",
        "{name}'s ties to others [do|did] not hold.",
    ),
    "fails": ("{name} [fails|failed].", "It [goes|went] against {name}."),
    "unknown": ("Nobody recorded how it went for {name}.", "How {name} fared is not recorded."),
    "opposed": (
        "{other} [stands|stood] in the way.",
        "{other} [opposes|opposed] {name}.",
        "{name} [has|had] {other} to reckon with.",
    ),
    "helps": ("{name} [tries|tried] to help.", "{name} [lends|lent] a hand."),
    "loses stance": (
        "{name} [will|would] not be {stance} again.",
        "That [is|was] the end of being {stance}, for {name}.",
    ),
    "wins": (
        "{name} [comes|came] away with {thing}.",
        "{name} now [holds|held] {thing}.",
        "{name} [is|was] left holding {thing}.",
        "{name} [wins|won] {thing}.",
    ),
    "takes": (
        "{name} [takes|took] {thing} from {other}.",
        "{name} [wins|won] {thing} from {other}.",
        "{name} [parts|parted] {other} from {thing}.",
    ),
    "share": (
        "{both} now [hold|held] {thing} between them.",
        "{both} each [have|had] a claim to {thing}.",
    ),
    "is given": ("It [is|was] settled that {thing} [will|would] go to {both}.",),
    "is released": ("Nobody [holds|held] {thing} any longer.",),
    "tells": (
        "Of {thing}, {name} [says|said], {account}",
        "{name} [speaks|spoke] of {thing}: {account}",
    ),
    "tells too": ("{name} [says|said], {account}", "In {name}'s words: {account}"),
    "retells": (
        "{name} [tells|told] another story of {thing}: {account}",
        "{name} [has|had] a different history for {thing}: {account}",
    ),
    "retells too": (
        "{name} [tells|told] the story differently: {account}",
        "{name} [has|had] another history to give: {account}",
        "The story [changes|changed] in {name}'s hands: {account}",
    ),
    "steals": (
        "{name} [steals|stole] breath{victim}.",
        "{name} [takes|took] breath{victim}.",
        "{name} [draws|drew] stolen breath{victim}.",
    ),
    "sacrifices": (
        "{name} [gives|gave] up {thing} for breath.",
        "For the sake of more breath, {name} [parts|parted] with {thing}.",
        "{name} [lets|let] go of {thing}, and [breathes|breathed].",
    ),
    "fulfilled": ("So {name}'s last wish [is|was] fulfilled.",),
    "failed": ("{name} [has|had] come within reach of that last wish, and failed.",),
    "failed and died": ("{name} [has|had] failed in that last act, and now [is|was] dead.",),
    "died": ("{name} [is|was] dead, and the last wish [stays|stayed] unfulfilled.",),
    "died after all": ("{name} [is|was] dead, with the last wish fulfilled.",),
    "goes on": ("The story is still being played. {name} [has|had] {breath}.",),
    "away": ("{name}'s story breaks off here, unfinished, with {breath}.",),
    "stopped": ("The game ended here, and {name}'s story with it, unfinished.",),
}
