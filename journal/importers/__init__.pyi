from . import checking as checking
from . import dispatch as dispatch
