"""A replay as one HTML file that needs no server."""

from importlib.resources import files

from flask import render_template

from api.web import replay_fragments
from api.web.eyes import secrets_held
from api.web.recording import recording
from api.web.templating import game_style
from journal import Replay
from journal.session.aggregate import Session
from projections.publishing.formats.html import allowing

_SCRIPTS = ("story.js", "replay_recording.js", "replay_gestures.js", "replay.js")


def offline_page(session: Session, replay: Replay) -> str:
    """It ends at the replay's step, and holds only what the replay's viewer may see."""
    replay.require_whole()
    titles = {
        at: title
        for at, title in replay_fragments.scene_starts(replay).items()
        if at <= replay.step
    }
    style = "".join(_static(name) for name in ("site.css", "replay.css", "story.css"))
    style += game_style(replay.header.game)
    script = "".join(map(_static, _SCRIPTS))
    policy = (
        f"default-src 'none'; img-src data:; style-src {allowing(style)};"
        f" script-src {allowing(script)}"
    )
    return render_template(
        "offline.html",
        replay=replay,
        titles=titles,
        secrets=secrets_held(replay),
        recording=recording(session, replay),
        style=style,
        script=script,
        policy=policy,
    )


def _static(name: str) -> str:
    return (files("api.web") / "static" / name).read_text("utf-8")
