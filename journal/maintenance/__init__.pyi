from . import backup as backup
from . import passages as passages
from . import purge as purge
from . import verify as verify
