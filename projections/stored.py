"""Every stored projection."""

from journal import Archive
from projections.catalogue import Catalogue
from projections.following import StoredProjection


def stored_projections(archive: Archive) -> list[StoredProjection]:
    return [Catalogue(archive)]
