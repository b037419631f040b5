from . import logs as logs
from . import pipeline as pipeline
from . import reading as reading
