"""Invented chats in plain text, imported with no options."""

import random
import re
from contextlib import suppress

import pytest

from journal import ChatOptions, Refused
from journal.importers.importer import Export
from journal.importers.text_chats import TextChats
from journal.importers.text_chats.shapes import DIALECTS
from journal.importing.chats import as_log
from tests.importers.imported import RECORDS, checked

MIRC = """\
Session Start: Fri Mar 13 23:50:00 2026
Session Ident: #weir
[23:50] * Orla (orla@host.example.invalid) has joined #weir
[23:51] <@Noor> Fog rolls over the weir.
[23:52] * Orla lifts the lantern.
[23:53] <Orla> ((brb, kettle))
[23:54] -> *Noor* hush one
[23:55] -Noor- hush two
[23:55] *Noor* hush three
[00:05] <Orla> Who rings?
[00:06] * Noor (noor@host.example.invalid) Quit (Ping timeout)
Session Close: Sat Mar 14 00:10:00 2026
"""
WHATSAPP = """\
13/03/2026, 20:00 - Messages and calls are end-to-end encrypted.
13/03/2026, 20:01 - Noor: Fog rolls over the weir.
13/03/2026, 20:02 - Orla: /me lifts the lantern.
13/03/2026, 20:02 - Orla: (brb, kettle)
13/03/2026, 20:03 - Noor: <Media omitted>
13/03/2026, 20:03 - Noor added +44 7700 900123
13/03/2026, 20:04 - Orla: Who rings?
"""
CHATS = {
    "mIRC": MIRC,
    "mIRC in colour": re.sub(r"(?m)^\[", "\x0303\x02[", MIRC).replace(
        "Fog", "\x0304,01\x1dFog\x0f"
    ),
    "irssi": """\
--- Log opened Fri Mar 13 20:00:00 2026
20:00 -!- Orla [orla@host.example.invalid] has joined #weir
20:00 [Users #weir]
20:00 [@Noor] [ Orla]
20:01 <@Noor> Fog rolls over the weir.
20:02  * Orla lifts the lantern.
20:03 < Orla> OOC: brb, kettle
20:04 [msg(Noor)] hush one
20:04 [Noor(noor@host.example.invalid)] hush two
20:04 -Noor(noor@host.example.invalid)- hush three
20:05 < Orla> Who rings?
""",
    "WeeChat": """\
2026-03-13 20:00:00\t-->\tOrla (orla@host.example.invalid) has joined #weir
2026-03-13 20:01:00\t@Noor\tFog rolls over the weir.
2026-03-13 20:02:00\t *\tOrla lifts the lantern.
2026-03-13 20:03:00\tOrla\t(( brb, kettle
2026-03-13 20:04:00\t--\tMSG(Noor): hush one
2026-03-13 20:04:00\t--\tNotice(Noor): hush two
2026-03-13 20:05:00\tOrla\tWho rings?
""",
    "HexChat": """\
**** BEGIN LOGGING AT Thu Mar 12 20:00:00 2026

Mar 12 20:00:00 *\tNow talking on #weir
Mar 13 20:00:00 *\tOrla (orla@host.example.invalid) has joined
Mar 13 20:01:00 <Noor>\tFog rolls over the weir.
Mar 13 20:02:00 *\tOrla lifts the lantern.
Mar 13 20:03:00 <Orla>\t(brb, kettle)
Mar 13 20:04:00 >Noor<\thush one
Mar 13 20:04:00 -Noor-\thush two
Mar 13 20:05:00 <Orla>\tWho rings?
""",
    "MUSH": """\
The Weir(#120R)
Orla has arrived.
Noor says, "Fog rolls over the weir."
Noor pages: hush one
hush two
Orla lifts the lantern.
<OOC> Orla says, "brb, kettle"
[Staff] Noor says, "hush three"
You paged Noor with 'hush four'
From afar, Noor signs hush five.
Noor whispers, "hush six"
Orla says, "Who rings?"
""",
    "Second Life": """\
[2026/03/13 20:00]  Second Life: Orla has joined.
[2026/03/13 20:01]  Noor (noor.example): Fog rolls over the weir.
[2026/03/13 20:02]  Orla: /me lifts the lantern.
[2026/03/13 20:03]  Orla: ((brb, kettle))
[2026/03/13 20:04]  IM: Noor: hush one
 hush two
[2026/03/13 20:04]  Noor whispers: hush three
[2026/03/13 20:05]  Orla shouts: Who rings?
""",
    "WhatsApp on Android": WHATSAPP,
    "WhatsApp on iOS": """\
[3/13/26, 8:00:00\u202fPM] Weir: \u200eMessages and calls are end-to-end encrypted.
[3/13/26, 8:01:00\u202fPM] Noor: Fog rolls over the weir.
[3/13/26, 8:02:00\u202fPM] ~\u202fOrla: /me lifts the lantern.
[3/13/26, 8:02:30\u202fPM] Orla: ((brb, kettle))
\u200e[3/13/26, 8:03:00\u202fPM] Noor: \u200eimage omitted
[3/13/26, 8:04:00\u202fPM] Orla: Who rings? \u200e<This message was edited>
""",
    "QQ": """\
消息记录（此消息记录为文本格式，不支持重新导入）

================================================================
消息分组:我的群聊
================================================================
消息对象:水坝
================================================================

2026-03-13 20:01:00 【KP】Noor(10000001)
[图片]Fog rolls over the weir.

2026-03-13 20:02:00 Orla<orla@host.example.invalid>
/me lifts the lantern.

2026-03-13 20:03:00 Orla<orla@host.example.invalid>
（brb, kettle

2026-03-13 20:03:30 系统消息(10000)
Pim has joined

2026-03-13 20:04:00 Orla<orla@host.example.invalid>
Who rings?

================================================================
消息分组:我的好友
================================================================
消息对象:Noor
================================================================

2026-03-13 20:05:00 Noor
hush one
""",
}
NOT_STORY = r"hush|example|joined|kettle|\d:\d\d|\d{5}|omitted|图片|edited|encrypted|#120"


@pytest.fixture
def bring(run, tmp_path):
    """Imports a file, and gives its session's whole log and its book."""

    def bring(text, name="weir.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        session = run("import", name).stdout.split()[0]
        return session, run("export", session).stdout, run("book", session).stdout

    return bring


def moves(log):
    return [re.sub(r" ?<!--.*", "", line) for line in log.split("\n") if line.startswith("@")]


@pytest.mark.parametrize("name", CHATS)
def test_every_program_gives_the_same_play(bring, run, name):
    session, log, story = bring(CHATS[name])
    assert [move for move in moves(log) if re.search("Fog|lantern|rings", move)] == [
        "@Noor says: Fog rolls over the weir.",
        "@Orla acts: lifts the lantern.",
        "@Orla says: Who rings?",
    ]
    assert re.search("@Orla chats: .*kettle", log)
    assert ("played: 2026-03-13" in log) == (name != "MUSH")
    assert "Orla lifts the lantern." in story.replace("*", "")
    assert not re.search(NOT_STORY, story)
    assert re.findall(r"hush \w+", log) == re.findall(r"hush \w+", CHATS[name])
    assert "hush" not in run("export", session, "--as", "spectator").stdout
    assert "host.example" not in log


@pytest.mark.parametrize(("newline", "encoding"), [("\r\n", "cp1252"), ("\r", "utf-16")])
def test_a_coloured_log_is_read_however_it_was_saved(bring, newline, encoding):
    text = CHATS["mIRC in colour"].replace("rings?", "rings at the café?").replace("\n", newline)
    assert "Who rings at the café?" in bring(text, encoding=encoding)[2]


def test_a_longer_log_adds_an_evening(bring):
    first, log, _ = bring(MIRC)
    assert "at 2026-03-14T00:05:00" in log
    later = "Session Start: Fri Mar 20 20:00:00 2026\n[20:01] <Orla> Who rings?\n"
    second, longer, _ = bring(MIRC + later)
    assert second == first
    assert moves(longer) == [*moves(log), "@table meets 2026-03-20", "@Orla says: Who rings?"]


def test_a_chat_that_was_stored_as_notes_is_not_doubled(bring, run, imported):
    notes = imported(f"---\ntitle: weir\ngame: freeform\n---\n\n{MIRC}")
    assert bring(MIRC)[0] == notes
    assert "tuonela withdraw" in run("import", "weir.txt").output
    run("withdraw", notes)
    session, _, story = bring(MIRC)
    assert session != notes
    assert "hush" not in story


def test_a_query_is_private_until_the_channel_is_back(bring):
    query = "Session Ident: Noor\n[00:11] <Noor> hush\nSession Ident: #weir\n[00:12] <Noor> Dawn.\n"
    story = bring(MIRC + query)[2]
    assert "Dawn." in story
    assert "hush" not in story


def test_a_bots_roll_is_the_askers(bring):
    dice = "[00:20] <Orla> !roll 1d20+3\n[00:20] <Dicey> Orla rolled 1d20+3: 17\n"
    _, log, story = bring(MIRC + dice)
    assert "@Orla rolls 1d20+3, total 17:" in moves(log)
    assert not re.search("d20|Dicey", story)


def test_a_line_of_no_shape_is_private(bring, run):
    _, log, story = bring(MIRC + "[00:20] ~Noor~ hush four\nhush five\n[00:21] <Noor> Dawn.\n")
    assert "hush five" in log
    assert "hush" not in story
    assert "Dawn." in story


def test_a_phone_number_is_no_name(bring):
    more = "13/03/2026, 20:05 - +44 7700 900123: Nobody.\n\nAsk @447700900123.\n"
    _, log, story = bring(WHATSAPP + more)
    guest = re.search(r"Guest \w+", story)[0]
    assert f"Ask @{guest}." in story
    assert "7700" not in log


def test_dates_that_could_be_two_are_not_guessed(run, tmp_path):
    (tmp_path / "weir.txt").write_text(WHATSAPP.replace("13/03", "04/03"))
    assert "--dates" in run("import", "weir.txt", status=1).output
    session = run("import", "weir.txt", "--dates", "dmy").stdout.split()[0]
    assert "played: 2026-03-04" in run("export", session).stdout


def test_a_chat_in_markdown_has_speakers_and_evenings(bring):
    text = (
        "# The Weir\n\n**Noor** [GM] (2025-08-02 16:10:00):\nFog.\n\n"
        "**Pell** (2025-08-09 16:11:00):\n*[image]*\n\n**Pell** (2025-08-09 16:12:00):\nWho?\n"
    )
    _, log, story = bring(text, "weir.md")
    assert moves(log)[1:] == ["@Noor says: Fog.", "@table meets 2025-08-09", "@Pell says: Who?"]
    assert "The Weir" in story


def turns(line):
    said = [("Noor", "Fog rolls in."), ("Orla", "Who rings?"), ("Noor", "Nobody."), ("Orla", "Oh.")]
    return "".join(line.format(n=n, who=who, words=words) for n, (who, words) in enumerate(said))


HELD = {
    "telegram.txt": turns("{who}, [13.03.2026 20:0{n}]\n{words}\n\n"),
    "skype.txt": turns("[13.03.2026 20:0{n}] {who}> {words}\n"),
    "kakao.txt": turns("[{who}] [오후 8:0{n}] {words}\n"),
    "game.txt": turns("[20:0{n}] {who}: {words}\n") + "[20:05] [Whisper] Noor: Psst.\n",
    "pasted.md": "# The weir\n\nFog rolls in.\n\nWe swam.\n\nWe ate.\n\n-> *Noor* Psst.\n",
    "paged.txt": 'Orla says, "Hi."\nNoor pages: psst\nFog rolls in.\nRain.\nMore rain.\n',
    "noor.log": turns("[20:0{n}] <{who}> {words}\n"),
    "query.log": "--- Log opened Fri Mar 13 20:00:00 2026\n" + turns("20:0{n} <{who}> {words}\n"),
    "noor.txt": turns("[2026/03/13 20:0{n}]  {who}: {words}\n"),
    "two.log": "Session Ident: #gm\n" + turns("[20:0{n}] <{who}> {words}\n") + MIRC,
    "emits.txt": "Orla has connected.\n<OOC> Orla waves.\nFog rolls in.\nRain.\nA bell.\n",
}


@pytest.mark.parametrize("name", HELD)
def test_what_may_hold_unmarked_secrets_waits_for_review(run, tmp_path, name):
    (tmp_path / name).write_text(HELD[name], "utf-8")
    imported = run("import", name)
    session = imported.stdout.split()[0]
    assert "tuonela review" in imported.output
    assert "Fog" not in run("export", session, "--as", "spectator").stdout
    run("review", session)
    assert "Fog rolls in." in run("export", session, "--as", "spectator").stdout


@pytest.mark.parametrize(
    "text",
    [
        *((RECORDS / name).read_text("utf-8") for name in ("jotted-kalma.md", "obsidian-notes.md")),
        "19:30 We met at the ferry.\n20:15 The rope was cut.\n22:00 Home.\n",
        "Start: 19:00\nEnd: 23:00\nWe swam.\n\nStart: 19:10\nEnd: 22:00\nWe rowed.\n",
        "We met.\nOrla: Who rings?\nNoor: Nobody.\nThen we left, at 20:15.\n",
        'Orla has arrived.\nOrla says, "Who rings?"\nNoor whispers, "Nobody."\nOrla has left.\n',
        "* Orla lifts the lantern.\n* Noor rows.\n* Pim sleeps.\n\n--- \n*Later* we ate.\n",
        "* 19:30 Orla lifts the lantern.\n* 19:45 Noor rows.\n",
        "<b>Loot</b> a hat\n<i>Foes</i> an eel\n<br>\n<br> We swam.\n",
        "Missing pages: the ledger's last two\nWe looked for them.\n\nWe found none.\n",
        "## 13/03/2026 19:00\nWe met.\n## 20/03/2026 19:00\nWe swam.\n",
        "13/03/2026, 19:00 - We met.\n20/03/2026, 19:00 - We swam.\n",
        "2026-03-13\nWe met.\n2026-03-20\nWe swam.\n",
    ],
)
def test_notes_stay_notes(text):
    report = checked(text.encode())
    assert (report["format"], report["needs_review"]) == ("notes", False)


@pytest.mark.parametrize("format", DIALECTS)
def test_any_text_is_read_or_refused(format):
    chance, stored = random.Random(format), 0
    lines = "".join(CHATS.values()).split("\n")
    for _ in range(60):
        picked = chance.choices(lines, k=30)
        text = "\n".join(line[: chance.choice([None, None, 12, 25])] for line in picked)
        with suppress(Refused):
            chat = TextChats().read(Export(text.encode(), dates="dmy"), format)
            assert len({message.id for message in chat.messages}) == len(chat.messages)
            stored += bool(as_log(chat, ChatOptions()).header)
    assert stored > 40


ZOOM = {
    "English": ("From", "to", "Everyone", "Odo (direct message)"),
    "English, unlabelled": ("From", "to", "Everyone", "Hosts and panelists"),
    "German": ("Von", "an", "Alle", "Odo(Direktnachricht)"),
    "French": ("De", "à", "Tout le monde", "Odo (message direct) "),
    "Japanese": ("開始", "に", "全員", "Odo(ダイレクトメッセージ)"),
    "one that we do not know": ("Dari", "ke", "Semua orang", "Odo"),
}


@pytest.mark.parametrize("language", ZOOM)
def test_what_a_meeting_did_not_send_to_everyone_is_private(bring, language):
    sent, to, everyone, odo = ZOOM[language]
    posts = [("Noor", everyone, "Fog."), ("Noor", odo, "hush"), ("Odo", everyone, "Who rings?")]
    text = "".join(
        f"2026-03-13 20:1{n}:00 {sent} {who} {to} {whom}:\n\t{words}\n\n"
        for n, (who, whom, words) in enumerate(posts)
    )
    assert moves(bring(text)[1]) == [
        "@Noor says: Fog.",
        "@Noor says privately: hush",
        "@Odo says: Who rings?",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "20:15:01 From Noor to Everyone:\n\tFog.\n20:15:02 From GM: Noor to Odo:\n\thush\n",
        "20:15:01\t Dari  Noor : Fog.\n20:15:02\t Dari  Noor  ke  Odo(Pribadi) : hush\n"
        "20:15:03\t Dari  Odo : Who?\n",
        "20:15:01 从 Noor 到所有人:\n\tFog.\n20:15:02 从 Noor 到 Odo(私信):\n\thush\n"
        "20:15:03 从 Odo 到所有人:\n\tWho?\n",
        "20:15:01 Noor から 全員:\n\tFog.\n20:15:02 Noor から Odo(非公開):\n\thush\n"
        "20:15:03 Odo から 全員:\n\tWho?\n",
        turns("[0:0{n}] {who}: {words}\n").replace("Fog rolls in", "Fog")
        + "[0:09] Noor (PM to Orla): hush\n",
        WHATSAPP.replace("Fog rolls over the weir", "Fog")
        + "13/03/2026, 20:05 - Noor -> Orla: hush",
    ],
)
def test_a_private_message_is_known_however_it_is_addressed(bring, text):
    _, log, story = bring(text)
    assert "@Noor says: Fog." in moves(log)
    assert "hush" in log
    assert "hush" not in story


def captions(*cues):
    timed = (f"{n}:00.000 --> {n + 1}:00.000\n{cue}\n" for n, cue in enumerate(cues))
    return "\n".join(["WEBVTT\n", *timed])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Noor  0:03  \nFog.\n\nPell Arden  0:09  \nWho?\n",
            ["@Noor says: Fog.", "@Pell Arden says: Who?"],
        ),
        (captions("<v Odo><ruby>渡<rp>(</rp><rt>わた</ruby>し"), ["@Odo says: 渡し"]),
        (
            captions('GUS: "Nobody crosses', '"after dark."', "ANA: No.", "ANA, and BEN: Yes!"),
            [
                '@GUS says: "Nobody crosses after dark."',
                "@ANA says: No.",
                "@ANA says: Yes!",
                "@BEN says: Yes!",
            ],
        ),
        (
            captions("GUS: A.", "ANA: B.", "GUS; C.", "ANA:D.", 'GUS "E."', "ANA:: F."),
            [
                f"@{who} says: {words}"
                for who, words in zip(
                    ["GUS", "ANA"] * 3, ["A.", "B.", "C.", "D.", '"E."', "F."], strict=True
                )
            ],
        ),
        (
            captions(*["NOOR: Go.", "PIM: No."] * 50, "NORO: Go."),
            ["@NOOR says: Go.", "@PIM says: No."] * 50 + ["@NOOR says: Go."],
        ),
        (
            captions(*["Noor: Go.", "Pim: No."] * 10, "Noor (imitating Pim): No."),
            ["@Noor says: Go.", "@Pim says: No."] * 10 + ["@Noor says: (imitating Pim) No."],
        ),
    ],
    ids=["short", "ruby", "together", "mistyped colons", "a slip", "a manner"],
)
def test_a_transcripts_speakers_are_right(bring, text, expected):
    assert moves(bring(text)[1]) == expected


def test_a_page_with_a_tag_on_each_line_is_no_irc_log(run, tmp_path):
    message = (
        '<div class="message general" data-messageid="-m{0}"><span class="by">Orla:</span>\n'
        "<table>\n<tbody>\n<tr>\n<td> Ring {0}\n</td></tr></tbody></table></div>\n"
    )
    page = '<div class="textchatcontainer" id="textchat">\n<div class="content">\n{}</div></div>'
    (tmp_path / "saved.html").write_text(page.format("".join(map(message.format, range(9)))))
    assert "roll20: 9 messages" in run("import", "saved.html").stderr
