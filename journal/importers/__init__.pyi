from . import dispatch as dispatch
