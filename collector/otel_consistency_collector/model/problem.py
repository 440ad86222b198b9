"""A part of a file that could not be used."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Problem:
    file: str
    line: int  # From 1; 0 where it concerns the whole file.
    cause: str  # With the fix, where there is one.

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.cause}" if self.line else f"{self.file}: {self.cause}"
