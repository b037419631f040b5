"""Who is who at invented tables. A wrong name must never be accepted without a look."""

import json
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("database", ["sqlite"], indirect=True)]

SPOKEN = """\
{gus}: You see the causeway run on into the fog. {orla}, what do you do?
{ana}: I walk ahead with the lantern and look at the water.
{gus}: Something long turns over under the reeds. {brannock}, you hear it too.
{ben}: I draw my axe and stand beside {orla} on the stones.
{cat}: Can I see the far bank from here?
{gus}: Give me a perception check. The ferryman, Hobb, is waving at you. {pim}, what about you?
{cat}: I climb the marker post and wave back at Hobb.
{ana}: Be careful up there, {pim}.
{cat}: I am always careful, and I hold on with both hands.
{ben}: I think we should pay him before it gets dark.
{gus}: Hobb poles across, and {brannock} is the first to reach the boat.
"""
NAMES = {"gus": "GUS", "ana": "ANA", "ben": "BEN", "cat": "CAT"}
HEROES = {"orla": "Orla", "brannock": "Brannock", "pim": "Pim"}
PARTS = [("ANA", "Orla"), ("BEN", "Brannock"), ("CAT", "Pim")]


def spoken(times=12, **names):
    return SPOKEN.format_map(NAMES | HEROES | names) * times


def notes(text):
    return f"---\ntitle: The lift\ngame: freeform\ncampaign: Fen\n---\n\n{text}"


@pytest.fixture
def propose(run):
    """Imports more evenings, and lists what is suggested."""
    imported = []

    def propose(*evenings):
        for evening in evenings:
            imported.append(path := Path(f"evening-{len(imported) + 1}.txt"))
            path.write_text(evening, "utf-8")
            run("import", path, "--campaign", "Fen")
        return json.loads(run("propose", "--campaign", "Fen", "--json").stdout)

    return propose


def strong(found, kind, *fields):
    own = (one for one in found if one["kind"] == kind and one["strong"])
    return sorted(tuple(one[field] for field in fields) for one in own)


def masters(found):
    return [player for (player,) in strong(found, "game master", "player")]


def parts(found):
    return strong(found, "plays", "player", "character")


def aliases(found):
    return strong(found, "alias", "name", "other")


def of_the_cast(found):
    return [one for one in found if one["kind"] in ("game master", "plays", "alias")]


def test_one_evening_gives_a_story_of_characters(run, propose):
    found = propose(spoken())
    assert (masters(found), parts(found)) == (["GUS"], PARTS)

    run("propose", "--campaign", "Fen", "--accept")
    story = run("narrative", "--campaign", "Fen", "Orla").stdout
    assert "I walk ahead with the lantern" in story
    assert not any(actor in story for actor in NAMES.values())
    assert of_the_cast(propose()) == []


@pytest.mark.parametrize(
    "labels",
    [
        ("Gus Okafor", "Ana María Ruiz", "Ben's iPhone", "Catriona Bell"),
        ("voidwhale", "xX_pixel", "brb4tea", "BigMoose77"),
        ("Speaker 1", "Speaker 2", "Speaker 3", "Speaker 4"),
    ],
    ids=["full names", "handles", "numbers"],
)
def test_any_label_can_play(propose, labels):
    found = propose(spoken(**dict(zip(NAMES, labels, strict=True))))
    assert masters(found) == [labels[0]]
    assert parts(found) == sorted(zip(labels[1:], HEROES.values(), strict=True))


@pytest.mark.parametrize("shape", ["{hero} [{who}]", "{who} ({hero})", "{who} / {hero}"])
def test_a_label_with_both_names_is_read_in_the_table_s_order(propose, shape):
    # Only the others' labels tell that Rose is a character and Marko is not.
    pairs = {"ana": ("Christina", "Orla"), "ben": ("Sue", "Brannock"), "cat": ("Marko", "Rose")}
    labels = {key: shape.format(who=who, hero=hero) for key, (who, hero) in pairs.items()}
    found = propose(spoken(2, gus="DM (Danny)", pim="Rose", **labels))
    assert masters(found) == ["DM (Danny)"]
    assert parts(found) == sorted((labels[key], hero) for key, (_, hero) in pairs.items())


def test_a_remark_in_a_label_is_no_character(propose):
    found = propose(spoken(ben="Ben (at work)", cat="Cat (Leeds)"))
    assert [character for _, character in parts(found)] == ["Orla", "Brannock", "Pim"]


def test_speakers_who_are_characters_play_nobody(propose):
    found = propose(spoken(ana="Orla", ben="Brannock Vey", cat="Pim"))
    assert [one for one in found if one["kind"] == "plays"] == []
    assert aliases(found) == [("Brannock Vey", "Brannock")]


def test_one_evening_labelled_by_character_hides_no_part(propose):
    ferryman = "Hobb: Mind the step.\nANA: Thank you, Hobb.\nHobb: I take coin.\n" * 5
    by_character = spoken(2, ben="Brannock").replace("causeway", "dyke") + ferryman
    found = propose(by_character, spoken(), spoken(11).replace("fog", "rain"))
    assert parts(found) == PARTS


def test_a_real_name_is_not_taken_for_a_character(propose):
    labels = {"gus": "voidwhale", "ana": "xX_pixel", "ben": "David Orr", "cat": "BigMoose77"}
    assert parts(propose(spoken(orla="Sarah", brannock="Dave", **labels))) == [
        ("BigMoose77", "Pim")
    ]


def test_a_character_may_have_an_everyday_name(propose):
    assert ("ANA", "Harriet") in parts(propose(spoken(orla="Harriet")))


def test_a_remark_about_another_game_is_no_part(propose):
    chat = "BEN: I play Zarvox in the Tuesday game.\nCAT: I play Dungeons and Dragons for this.\n"
    assert parts(propose(chat + spoken())) == PARTS


def test_the_long_name_is_shown_and_the_short_one_finds_her(run, propose):
    found = propose(spoken(orla="Wren") + spoken(3, orla="Wrenevere"))
    assert ("ANA", "Wrenevere") in parts(found)
    run("propose", "--campaign", "Fen", "--accept")
    assert "Wrenevere" in run("narrative", "--campaign", "Fen", "Wren").stdout.splitlines()[0]


def test_misheard_names_are_aliases_and_like_names_are_not(propose):
    slips = spoken(1, brannock="Branock") + spoken(1, brannock="Brannoch")
    found = propose(spoken(orla="Tessaly", pim="Tessaro") + slips)
    assert parts(found) == [("ANA", "Tessaly"), ("BEN", "Brannock"), ("CAT", "Tessaro")]
    assert aliases(found) == [("Brannock", "Brannoch"), ("Brannock", "Branock")]


@pytest.mark.parametrize(
    "said", ["I send my Glamoured Orla ahead.", "I watch as glamoured Orla goes ahead."]
)
def test_a_word_that_describes_her_is_no_part_of_her_name(propose, said):
    more = f"ANA: Glamoured, I wait.\nANA: {said}\nANA: {said}\n"
    more += "BEN: I sign it as Brannock Veyhollow.\n" * 2
    assert aliases(propose(spoken() + more)) == [("Brannock", "Brannock Veyhollow")]


def test_a_later_character_starts_with_her_evening_and_a_guest_has_her_own(run, propose):
    guest = "GUS: Yevane, what do you do?\nZOE: I show them my pass and wait.\n"
    guest += "BEN: I nod to Yevane and let her by.\n"
    later = "ANA: I keep my hood up.\n" + "".join(
        spoken(1, orla="Sunniva") + guest for _ in range(12)
    )
    found = propose(spoken(), spoken(13), later, spoken(14, orla="Sunniva"))
    assert parts(found) == sorted([*PARTS, ("ANA", "Sunniva"), ("ZOE", "Yevane")])

    run("propose", "--campaign", "Fen", "--accept")
    assert "I keep my hood up" in run("narrative", "--campaign", "Fen", "Sunniva").stdout
    assert "I keep my hood up" not in run("narrative", "--campaign", "Fen", "Orla").stdout
    assert of_the_cast(propose()) == []


def test_joint_speakers_are_no_characters(run, propose):
    together = "ANA and BEN: We push the boat out.\nALL: Yes!\nGUS: Hobb nods.\n"
    found = propose("".join(spoken(1) + together for _ in range(12)))
    assert (masters(found), parts(found)) == (["GUS"], PARTS)


def test_players_by_post_write_in_the_third_person(imported, propose):
    posts = """\
@lanternjaw says: The lift stops between floors. You hear water below you. What do you do?
@"quietfox | #2 Tamsin | #5 Isket" says: Isket kneels. "You see that? There's a light."
@mothman99 says: Dorrin shrugs and hands the rope to Isket. He looks up. He says nothing.
"""
    imported(notes(posts * 12))
    found = propose()
    assert masters(found) == ["lanternjaw"]
    assert parts(found) == [("mothman99", "Dorrin"), ("quietfox | #2 Tamsin | #5 Isket", "Isket")]


def test_a_game_master_by_post_may_rule_little_and_have_a_favourite(imported, propose):
    posts = """\
@lanternjaw says: Hobb wipes his hands. Hobb points at the shaft.
@lanternjaw says: Ten minutes pass.
@quietfox says: Isket kneels by the gate, and looks down for a long time.
@mothman99 says: Dorrin shrugs and pays out the rope, a yard at a time.
"""
    others = "@lanternjaw says: Vesna waits. Osric sighs. You hear water. You see a light.\n"
    imported(notes(posts * 10 + others))
    found = propose()
    assert masters(found) == ["lanternjaw"]
    assert parts(found) == [("mothman99", "Dorrin"), ("quietfox", "Isket")]


@pytest.mark.parametrize(
    ("label", "post", "hero"),
    [
        ("quietfox | #2 Kieran", "Kieran kneels by the gate.", "Kieran"),
        ("quietfox | Moonshine", "Slowly, Moonshine kneels by the gate.", "Moonshine"),
        ("quietfox", "Isket Varn kneels by the gate.", "Isket"),
        ("quietfox", '"Look down," Isket said.', "Isket"),
    ],
)
def test_a_hero_by_post_is_found_however_she_is_told_of(imported, propose, label, post, hero):
    posts = f"""\
@lanternjaw says: The lift stops between floors. You hear water below you. What do you do?
@"{label}" says: {post}
@mothman99 says: Dorrin shrugs and looks up.
"""
    imported(notes(posts * 12))
    assert parts(propose()) == [("mothman99", "Dorrin"), (label, hero)]


def test_a_game_master_s_many_voices_play_nobody(propose):
    voices = "Hobb: Two coppers each, and no axes in the boat.\nOld Pell: Mind the eels, Orla.\n"
    voices += "Orla: I count out the coins for Hobb.\n"
    evening = "".join(spoken(1, ana="Orla", ben="Brannock", cat="Pim") + voices for _ in range(12))
    found = propose(evening)
    assert (masters(found), parts(found)) == (["GUS"], [])


def test_a_game_with_no_game_master_gets_none(propose):
    turns = [
        "I think the well dries up this week, and I draw it on the map.",
        "You see a heron standing in the mud of it. What do you do?",
        "We hold a meeting about that, and my people want to dig.",
        "I start a project to mend the wall.",
    ]
    players = ["ANA", "BEN", "CAT"]
    found = propose("".join(f"{players[n % 3]}: {turns[n % 4]}\n" for n in range(120)))
    assert of_the_cast(found) == []


def test_one_who_also_plays_is_not_made_game_master_unasked(propose):
    swapped = {"gus": "ANA", "ana": "GUS"}
    assert masters(propose(spoken(), spoken(13), spoken(14), spoken(**swapped))) == []


def test_the_archivist_has_the_last_word(run, propose):
    [orla] = (one for one in propose(spoken()) if one.get("character") == "Orla")
    run("propose", "--campaign", "Fen", "--no", orla["id"])
    run("role", "--campaign", "Fen", "BEN", "player", "--of", "Aldous")
    assert parts(propose(spoken(13))) == [("CAT", "Pim")]


def test_private_words_name_nobody(imported, propose):
    lines = "@Gus says: You see a door. What do you do?\n@Ana says: I open it. %%I play Orla.%%\n"
    lines += "@Gus says: It opens. %%Orla, what do you do?%%\n@Ana says: I go in.\n"
    imported(notes(lines * 12))
    found = propose()
    assert masters(found) == ["Gus"]
    assert "Orla" not in json.dumps(found)


def test_another_language_has_only_its_labels_read(run, propose):
    evening = """\
Jonas (DM): Der Nebel steigt aus dem Moor, und der Weg verschwindet. Orla, was machst du jetzt?
ANA: Ich gehe mit der Laterne voraus und schaue ins Wasser.
"""
    found = propose(evening * 20)
    assert (masters(found), parts(found)) == (["Jonas (DM)"], [])
    assert "only in English" in run("propose", "--campaign", "Fen").output


@pytest.mark.parametrize("surname", ["Flint", "Vashkell"], ids=["a plain word", "a name"])
def test_a_surname_that_she_answers_to_is_no_second_character(run, propose, surname):
    named = f"GUS: The bank belongs to Orla {surname}, as you all know.\n" * 2
    found = propose(named + spoken(orla=surname), spoken(20))
    assert parts(found) == PARTS
    assert [one["from_here"] for one in found if one["kind"] == "plays"] == [False] * 3


def test_two_who_share_a_surname_stay_apart(propose):
    named = "GUS: Orla Vashkell has a brother, who is Brannock Vashkell.\n" * 3
    assert parts(propose(named + spoken(brannock="Vashkell"), spoken(20))) == PARTS


@pytest.mark.parametrize("case", [str.title, str.upper])
def test_a_possessive_label_is_its_owner_s(run, propose, case):
    labels, ana = {key: case(name) for key, name in NAMES.items()}, case("Ana")
    slip = spoken(2, **labels | {"ana": f"{ana}'s"})
    found = propose(spoken(**labels), slip + spoken(3, **labels))
    assert aliases(found) == [(ana, f"{ana}'s")]
    run("propose", "--campaign", "Fen", "--accept")
    refused = run("narrative", "--campaign", "Fen", "Ana's", status=1).stderr
    assert "ask for that of Orla" in refused
