from . import backup as backup
from . import copies as copies
from . import examination as examination
from . import passages as passages
from . import purge as purge
from . import rescue as rescue
from . import restore as restore
