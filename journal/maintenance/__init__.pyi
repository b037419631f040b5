from . import backup as backup
from . import purge as purge
from . import restore as restore
