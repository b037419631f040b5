"""Invented pictures."""

from io import BytesIO

from PIL import Image


def picture(kind="JPEG", size=(60, 40), mode="RGB", **options):
    out = BytesIO()
    Image.new(mode, size).save(out, kind, **options)
    return out.getvalue()
