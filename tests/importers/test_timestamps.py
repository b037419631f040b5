import random
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest

from journal import Refused
from journal.importers.chat.message import Chat
from journal.importers.times import required_times, zone_of

LOCALES = {
    "en-US": "3/13/2026 8:05\u202fPM",
    "en-CA": "2026-03-13 8:05 p.m.",
    "es-MX": "13/03/2026 08:05 p. m.",
    "fr-CA": "2026-03-13 20 h 05",
    "fi": "13.3.2026 klo 20.05",
    "nl": "13-03-2026 20:05",
    "hu": "2026. 03. 13. 20:05",
    "hr": "13. 03. 2026. 20:05",
    "bg": "13.03.2026 г. 20:05 ч.",
    "el": "13/3/2026 8:05 μ.μ.",
    "ko": "2026. 3. 13. 오후 8:05",
    "zh-TW": "2026/3/13 下午8:05",
    "ja": "2026年3月13日 20:05",
    "vi": "13/03/2026 8:05 CH",
    "ar-EG": "13\u200f/3\u200f/2026 8:05 م",
    "th": "13/3/2569 20:05",
    "the exporter's before 2023": "13-Mar-26 08:05 PM",
}


@pytest.mark.parametrize("text", LOCALES.values(), ids=LOCALES)
def test_each_locale_gives_the_same_time(text):
    chat = Chat("", "")
    assert (required_times([text], chat, None), chat.warnings) == (
        [datetime(2026, 3, 13, 20, 5)],
        [],
    )


def test_a_date_with_stops_is_not_ambiguous():
    chat = Chat("", "")
    assert (required_times(["07.03.2026 20:05"], chat, None)[0].month, chat.warnings) == (3, [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1404/12/22 20:05", "Persian or Hijri"),
        ("24/9/1447 بعد الهجرة 8:05 م", "Persian or Hijri"),
        ("13/3/2026 8:05 pasdite", "“13/3/2026 8:05 pasdite”.*en-US"),
    ],
)
def test_dates_that_cannot_be_read_are_refused_by_name(text, cause):
    with pytest.raises(Refused, match=cause):
        required_times([text], Chat("", ""), None)


@pytest.mark.parametrize(
    ("shown", "usual", "hours"),
    [
        ("7/13/2026 9:05 PM", 1, 2),
        ("7/13/2026 12:05 PM", None, -7),
        ("14.07.2026 00:35", 5.5, 5.5),
        ("2026. 7. 14. 오전 4:05", 9, 9),
        ("14-Jul-26 08:05 AM", None, 13),
        ("13-Jul-26 08:05 AM", None, -11),
    ],
)
def test_a_shown_clock_gives_the_zone_with_its_summer_time(shown, usual, hours):
    time = datetime(2026, 7, 13, 19, 5, 30, tzinfo=UTC)
    zone = zone_of(shown, time, usual and timedelta(hours=usual))
    assert zone.utcoffset(None) == timedelta(hours=hours)


def test_any_text_gives_a_time_or_a_refusal():
    chance, times = random.Random(1), []
    for _ in range(1000):
        signs = list(chance.choice(list(LOCALES.values())))
        signs[chance.randrange(len(signs))] = chance.choice([*"09 .:/-²٣\0", "", "9" * 30])
        zone_of(text := "".join(signs), datetime(2026, 1, 1, tzinfo=UTC), None)
        with suppress(Refused):
            times += required_times([text], Chat("", ""), "dmy")
    assert times
    assert all(1970 <= each.year < 2200 for each in times)
