"""What to do about a problem, where that depends on how Tuonela is being used.

A message ends with the advice as it is worded here, for the command line and the API. A page
puts its own wording in its place, which it finds in `advice.js` by the code and the parameters.
"""

from msgspec import Struct

WORDING = {
    "amend_instead": "tuonela amend {session} FILE --reason TEXT",
    "as_played": (
        "If the table really played it this way, record it as played (--as-played, or "
        "?as_played=true): a broken rule is then kept, and flagged."
    ),
    "choose_dates": "import it with --dates dmy (day first) or --dates mdy (month first)",
    "correct_name": 'if so, use --rename "{name}={correct}"',
    "encoding": "save it as UTF-8, or name its encoding with --encoding (over HTTP, with charset=)",
    "front_matter": "it goes in the front matter of the book's draft (tuonela draft)",
    "hear_step": "tuonela mark {session} {step} public",
    "hide_step": "tuonela mark SESSION STEP private",
    "match_moment": (
        "Match one moment, as in --match 0:12:30=20:14:05: "
        "a place in the recording, and the chat's time or words there"
    ),
    "mend_line": "--as-played keeps broken rules, but a line that cannot be read must be mended.",
    "name_game": "Or give --game and --players",
    "name_speaker": 'name them with --rename "{name}=NAME"',
    "name_speakers": 'give each one with --rename "{name}=NAME"',
    "name_users": (
        "Name them with “tuonela rename”, or import the world's folder, which has their names"
    ),
    "name_zone": "Give it, as in --zone Europe/Helsinki, or match one moment with --match",
    "preview_amendment": (
        "If you have not corrected it, see what would change: "
        "tuonela amend {session} FILE --reason TEXT --dry-run"
    ),
    "reinstate": "“tuonela reinstate {session}” brings it back",
    "reread": "tuonela import FILE --reread",
    "review": "All of it is private until you have read it through and run “tuonela review”",
    "review_added": "If readers may see it, run “tuonela review SESSION”",
    "review_notes": 'If readers may see them: tuonela review --campaign "{campaign}"',
    "show_step": "tuonela mark {session} {step} public",
    "sort_folder": 'Name their folder, as in --folder "Notes=sessions" (the top one is “.”)',
    "stale_copy": (
        "Export the session again and edit that copy, or pass --force (?force=true) to go ahead."
    ),
    "withdraw": "tuonela withdraw {session}",
}


class Advice(Struct, frozen=True):
    code: str
    parameters: dict[str, str]
    text: str

    def __hash__(self) -> int:
        return hash(self.text)


def advise(code: str, **parameters: str) -> Advice:
    return Advice(code, parameters, WORDING[code].format(**parameters))
