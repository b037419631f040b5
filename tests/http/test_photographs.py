from hashlib import sha256
from io import BytesIO

import pytest
from PIL import ExifTags, Image

from journal import limits
from tests.support.examples import KALMA
from tests.support.pictures import picture


@pytest.fixture
def path(api):
    return api.imported(KALMA) + "/mementoes/brass key/photograph"


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_a_picture_is_kept_by_its_hash_upright_and_without_its_place(api, path, kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSAreaInformation: b"Helsinki"}
    sent = picture(kind, exif=exif, xmp=b"<place>Helsinki</place>", comment=b"Helsinki")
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
        (picture().ljust(limits.PICTURE_BYTES + 1), 413, "25 MB"),
        (picture("PNG", (8000, 7600), "1"), 413, "60 megapixels"),
    ]
    for data, status, says in cases:
        response = api.request("PUT", path, data=data)
        assert (response.status_code, says in response.json["detail"]) == (status, True)
    assert api.get(path).status_code == 404
