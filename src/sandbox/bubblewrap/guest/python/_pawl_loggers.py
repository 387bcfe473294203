"""A package's loggers exist from the start of a warm run. What the run does to logging must not tell the difference."""

from __future__ import annotations

from _pawl_hooks import after_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _pawl_shelf import Shelf


class EarlyLoggers:
    def __init__(self, logging: Any) -> None:
        self.logging = logging
        self.loggers: dict[str, Any] = dict(logging.root.manager.loggerDict)
        self.kind = logging.getLoggerClass()
        self.shelf: Shelf
        after_import("logging.config", self._spare)

    def show(self, were_hidden: int) -> None:
        """Those that an import has just brought get the class that the run has chosen by then."""
        if (kind := self.logging.getLoggerClass()) is not self.kind:
            for name, logger in self.loggers.items():
                if type(logger) is self.kind and self.shelf.hides(name, were_hidden) and not self.shelf.hides(name):
                    self._remake(logger, kind)

    def _remake(self, logger: Any, kind: Any) -> None:
        blank: dict[str, Any] = self.kind(logger.name).__dict__
        settings = {name: value for name, value in logger.__dict__.items() if name not in blank or value != blank[name]}
        try:
            logger.__class__ = kind
        except TypeError:
            # It has slots.
            return
        kind.__init__(logger, logger.name)
        for name, value in settings.items():
            setattr(logger, name, getattr(logger, name) + value if name in ("handlers", "filters") else value)

    def _spare(self, config: Any) -> None:
        """`dictConfig` disables the loggers that exist, which those of a package do not before it is imported."""
        handle = config._handle_existing_loggers

        def handle_visible(existing: list[str], *rest: object) -> None:
            handle([name for name in existing if not (name in self.loggers and self.shelf.hides(name))], *rest)

        config._handle_existing_loggers = handle_visible
