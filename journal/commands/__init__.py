"""Every change to an archive. Locks and transactions are taken here, and nowhere above."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
