import struct
from hashlib import sha256
from io import BytesIO
from itertools import product
from pathlib import Path

import pytest
from PIL import ExifTags, Image

from journal import limits
from journal.commands.photographs import cleaned
from tests.support.examples import KALMA
from tests.support.pictures import picture

# Stored on its side, and with a place. It is a file because nothing here can encode one.
HEIC = Path(__file__).parent.parent / "support" / "sideways.heic"


@pytest.fixture
def path(api):
    return api.imported(KALMA) + "/mementoes/brass key/photograph"


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF"])
def test_a_picture_is_kept_by_its_hash_upright_and_without_its_place(api, path, kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSAreaInformation: b"Helsinki"}
    place = {"exif": exif.tobytes(), "xmp": b"<place>Helsinki</place>", "comment": b"Helsinki"}
    sent = HEIC.read_bytes() if kind == "HEIF" else picture(kind, **place)
    assert b"Helsinki" in sent
    digest = api.request("PUT", path, data=sent).json["hash"]
    kept = api.get(path).data
    assert sha256(kept).hexdigest() == digest
    assert (Image.open(BytesIO(kept)).size, b"Helsinki" in kept) == ((40, 60), False)
    api.request("DELETE", path)
    assert api.get(path).status_code == 404


def test_what_is_no_picture_or_too_large_is_refused(api, path):
    cases = [
        (b"<svg/>", 422, "not a whole"),
        (picture(size=(600, 400))[:900], 422, "not a whole"),
        (picture().ljust(limits.PICTURE_BYTES + 1), 413, "40 MB"),
        (picture("PNG", (11_000, 10_001), "1"), 413, "110 megapixels"),
    ]
    for data, status, says in cases:
        response = api.request("PUT", path, data=data)
        assert (response.status_code, says in response.json["detail"]) == (status, True)
    assert api.get(path).status_code == 404


def test_a_huge_picture_is_scaled_and_still_turned_upright(monkeypatch):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    huge = picture(size=(16_320, 12_240), mode="L", exif=exif)
    assert Image.open(BytesIO(cleaned(huge))).size == (3060, 4080)
    monkeypatch.setattr(limits, "FULL_SIZE_PIXELS", 100)
    for kind, mode in [("JPEG", "RGB"), ("PNG", "P"), ("PNG", "1"), ("PNG", "I;16")]:
        assert Image.open(BytesIO(cleaned(picture(kind, mode=mode, exif=exif)))).size == (20, 30)


@pytest.mark.parametrize(("mode", "level"), [("I;16B", b"\x80\x10"), ("I;16", b"\x10\x80")])
def test_a_scan_of_sixteen_bits_keeps_its_grey(mode, level):
    scan = BytesIO()
    Image.frombytes(mode, (8, 8), level * 64).save(scan, "TIFF")
    assert Image.open(BytesIO(cleaned(scan.getvalue()))).getpixel((4, 4)) == (128, 128, 128)


def press_profile(cyan):
    """An invented ICC profile of a press, whose cyan ink has this colour in 8-bit Lab."""
    white, black = (255, 128, 128), (0, 128, 128)
    corners = product((0, 1), repeat=4)
    colours = (black if any(others) else cyan if ink else white for ink, *others in corners)
    identity, ramp = struct.pack(">9i", *[65536, 0, 0, 0] * 2, 65536), bytes(range(256))
    table = b"mft1" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + identity
    table += ramp * 4 + b"".join(map(bytes, colours)) + ramp * 3
    header = struct.pack(">I4xI12s12x4s", 144 + len(table), 0x02100000, b"prtrCMYKLab ", b"acsp")
    return header.ljust(128, b"\0") + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
@pytest.mark.parametrize(
    ("profile", "seen"),
    [
        (press_profile(cyan=(153, 108, 98)), (55, 155, 197)),
        (None, (0, 255, 255)),
        (b"broken", (0, 255, 255)),
    ],
    ids=["profile", "none", "broken"],
)
def test_a_picture_in_printing_inks_keeps_its_colours(api, path, kind, profile, seen):
    Image.new("CMYK", (16, 16), (255, 0, 0, 0)).save(sent := BytesIO(), kind, icc_profile=profile)
    api.request("PUT", path, data=sent.getvalue())
    assert Image.open(BytesIO(api.get(path).data)).getpixel((8, 8)) == pytest.approx(seen, abs=8)
