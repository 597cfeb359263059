"""Damaged detector data are never an exception: they are a result, given in `Status`."""

from typing import Any


class Error(Exception):
    """The base of our exceptions, and what a pipeline raises whose `validate` has found a difference."""

    summary: dict[str, Any] | None = None
    """If a pipeline had started, what it has counted."""


class ConfigError(Error, ValueError):
    """Wrong usage or configuration."""


class FileError(Error, OSError):
    """A file could not be read or written, or is damaged."""


class DeviceError(Error, RuntimeError):
    """The GPU is missing or has failed, or memory has run out."""
