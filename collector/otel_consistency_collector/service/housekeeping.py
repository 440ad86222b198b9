"""Keeps the store within its limits of age and size."""

from ..runtime import Runtime


async def run(runtime: Runtime) -> None: ...
