"""Bounds on input. Below them, time and memory grow in proportion to a session's length."""

LOG_BYTES = 20 * 1024 * 1024
SESSION_BYTES = 10 * LOG_BYTES  # as a log that we exported, since corrections can add to one
DRAFT_BYTES = 2 * LOG_BYTES
STEPS = 100_000
HEADER_CHARACTERS = 64_000
TITLE_CHARACTERS = 300
NAME_CHARACTERS = 100
MOVE_CHARACTERS = 2_000  # before the colon; the words after it are not counted
PASSAGE_CHARACTERS = 100_000  # of a book, as an editor writes it
SEATS = 50
NAMES = 500  # of each sort: people, mementoes, items, cards, obstacles
DICE = 100
DIGITS = 6
COUNTER_DIGITS = 12
ACCENTS = 200  # in a row; putting them in order takes quadratic time
PROBLEMS = 1_000
PICTURE_BYTES = 40 * 1024 * 1024
FULL_SIZE_PIXELS = 60_000_000  # a larger picture is scaled down
PICTURE_PIXELS = 110_000_000
JPEG_PIXELS = 250_000_000
EXPORT_BYTES = 200 * 1024 * 1024
RECORDS = 1_000_000  # in one export; real ones of the largest size have fewer
ZIPPED_FILES = 100_000
CACHE_MEGABYTES = 1024  # unless a setting says otherwise
WORKERS = 2  # jobs that a server does at once
QUEUE = 16  # and how many more may wait
