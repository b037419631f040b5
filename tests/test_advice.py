"""The pages reword the journal's advice by pattern, which a reworded message would slip past."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
FILLED_IN = "dmy"  # the one pattern that reads a message's variable wants this


def messages(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.JoinedStr):
            yield "".join(
                p.value if isinstance(p, ast.Constant) else FILLED_IN for p in node.values
            )
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def test_each_pattern_still_finds_its_message():
    script = (ROOT / "api/web/static/advice.js").read_text("utf-8")
    patterns = re.findall(r"^(?:  \[|    )/(.+)/,", script, re.MULTILINE)
    said = "\n".join(each for path in (ROOT / "journal").rglob("*.py") for each in messages(path))
    assert patterns
    assert [each for each in patterns if not re.search(each, said)] == []
