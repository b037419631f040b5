"""Every sentence that we add to an origin story. Each says only what an event says."""

WORDINGS: dict[str, tuple[str, ...]] = {
    "sets out": ("{name} [sets|set] out with {others}.",),
    "sets out alone": ("{name} [sets|set] out alone.",),
    "overcome": (
        "{both} [overcome|overcame] it, with {name} in the lead.",
        "{both} [get|got] the party through, and {name} [does|did] the most.",
        "{name} [sees|saw] it off, with help from {rest}.",
    ),
    "overcome by ruling": ("It [is|was] overcome by {both}.", "It [gives|gave] way to {both}."),
    "overcome by one": (
        "{name} [overcomes|overcame] it for them all.",
        "{name} alone [is|was] enough to get the party through.",
    ),
    "defeated": (
        "{name} [leads|led] the attempt against it, which [is|was] not enough.",
        "{name} [does|did] the most to resist, and still it [beats|beat] them.",
    ),
    "unopposed": ("Nobody [stands|stood] against it.", "It [goes|went] unopposed."),
    "not overcome": ("Nobody [overcomes|overcame] it.",),
    "each for themselves": (
        "Each [faces|faced] it alone.",
        "This one [has|had] to be met singly.",
    ),
    "comes through": ("{name} [comes|came] through.", "{name} [is|was] equal to it."),
    "suffers": ("{name} [suffers|suffered] it.", "It [gets|got] the better of {name}."),
    "unknown": ("How it ended is not recorded.", "The record does not say how it went."),
    "takes": (
        "{name} [takes|took] {items}.",
        "{name} [comes|came] by {items}.",
        "{name} [finds|found] room for {items}.",
    ),
    "trades": ("{name} [passes|passed] over {thing}, and chance [brings|brought] {items}.",),
    "buys": ("{name} [adds|added] {items} to the load.", "{name} [picks|picked] out {items}."),
    "receives": ("In the sharing out, {name} [gets|got] {items}.",),
    "loses": ("{name} [loses|lost] {thing}.",),
    "gives": (
        "{name} [gives|gave] {thing} to {other}.",
        "{name} [hands|handed] {thing} to {other}.",
    ),
    "vinculum": (
        "{name} [forms|formed] a bond with {other}.",
        "A bond [grows|grew] between {name} and {other}.",
        "{name} and {other} [are|were] bound together from now on.",
    ),
    "conflict": (
        "{name} [falls|fell] out with {other}.",
        "A rivalry [begins|began] between {name} and {other}.",
        "{name} [makes|made] a rival of {other}.",
    ),
    "joins vinculum": (
        "{name} [is|was] drawn into the bond.",
        "The bond [takes|took] in {name} too.",
    ),
    "joins conflict": (
        "{name} [joins|joined] the quarrel.",
        "The rivalry [spreads|spread] to {name}.",
    ),
    "fate": ("{name} [puts|put] some luck by.", "{name} [trusts|trusted] to fate."),
    "improvises": ("{name} [finds|found] another way to turn events.",),
    "spends": (
        "{name} [calls|called] on a saved stroke of luck.",
        "{name} [needs|needed] a second chance.",
    ),
    "ready": ("So {name} [comes|came] to the start of the campaign.",),
    "party ready": ("So the party [comes|came] to the start of the campaign.",),
    "goes on": ("The prelude is still being played.",),
    "stopped": ("The prelude ended here, unfinished.",),
}
