"""The system's Chromium."""

import os
import shutil

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
_ON_A_MAC = "/Applications/Chromium.app/Contents/MacOS/Chromium"


def find_chromium():
    names = (
        os.environ.get("CHROMIUM", ""),
        "chromium-headless-shell",  # the same engine without a window around it, and far quicker
        "chromium",
        "chromium-browser",
        "google-chrome",
        _ON_A_MAC,
    )
    return next(filter(None, map(shutil.which, names)), None)
