"""Every stored projection."""

from journal import Archive
from projections.catalogue import Catalogue
from projections.following import StoredProjection
from projections.search import Search


def stored_projections(archive: Archive) -> list[StoredProjection]:
    return [Catalogue(archive), Search(archive)]
