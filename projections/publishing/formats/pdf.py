"""A book as a PDF."""

from projections.publishing.binding import bound, in_parts
from projections.publishing.formats import Format, Job
from projections.publishing.layout import can_be_tagged, lay_out
from projections.publishing.rasters import flattened
from projections.publishing.typesetting import typeset


class Pdf(Format):
    label = "PDF"
    media_type = "application/pdf"

    def render(self, job: Job) -> dict[str, bytes]:
        pages = lay_out(job.book, job.pictures, print=job.print)
        pictures = flattened(job.pictures.files) if job.print else job.pictures.files
        if len(parts := in_parts(pages.sections)) > 1:
            content, missing = bound(pages, parts, pictures, job.paper, job.progress)
        else:
            pages.sections = parts[0]
            tagged = can_be_tagged(pages)
            content, missing = typeset("book", pages, pictures, job.paper, tagged=tagged)
        job.missing.extend(missing)
        return {job.file_name: content}
