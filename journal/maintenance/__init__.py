"""Looking after the archive as a whole: verifying, backing up, restoring and purging."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
