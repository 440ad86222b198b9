"""Finds runs, conversations, agents' names and sites in agent frameworks: one module each."""

from ..patches import Patches
from . import adk, crewai, dspy, langgraph, llama_index, openai_agents, pydantic_ai, smolagents, strands


def install(patches: Patches) -> None:
    for framework in (
        adk,
        crewai,
        dspy,
        langgraph,
        llama_index,
        openai_agents,
        pydantic_ai,
        smolagents,
        strands,
    ):
        framework.install(patches)
