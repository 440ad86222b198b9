"""How guidelines are written, verified and handed out."""

from typing import Self

from pydantic import Field, model_validator

from .section import Section


class GuidelineSettings(Section):
    guideline_model: str | None = Field(
        default=None, description="The model that writes guidelines, at the replay endpoint that serves it."
    )
    guideline_examples: bool = Field(
        default=False,
        description="Write guidelines as worked examples, which quote successful runs with personal details "
        "masked, instead of asking guideline_model for advice.",
    )
    guideline_steps: int = Field(
        default=8,
        ge=3,
        le=100,
        description="The most flagged steps that a verification replays, and the most steady ones.",
    )
    guideline_candidates: int = Field(
        default=15,
        ge=5,
        le=100,
        description="Candidates first drawn for each step and arm. A step in doubt gets up to 8 times that.",
    )
    guideline_embedding_model: str | None = Field(
        default=None, description="An embedding model at an OpenAI-style replay endpoint, for matching tasks."
    )
    guideline_embedding_local: str | None = Field(
        default=None,
        description="An ONNX embedding model to run here instead: a folder or a Hugging Face name. "
        "With neither, tasks are matched by their words.",
    )
    guideline_threshold: float | None = Field(
        default=None,
        gt=0,
        le=1,
        description="The cosine similarity from which a task is related. The default suits the embeddings.",
    )
    guideline_cap: int = Field(default=3, ge=1, le=20, description="The most guidelines that one run gets.")
    guideline_holdback: float = Field(
        default=0.2, ge=0, le=1, description="The share of runs that get no guidelines, for comparison."
    )

    @model_validator(mode="after")
    def _one_kind_of_embeddings(self) -> Self:
        if self.guideline_embedding_model and self.guideline_embedding_local:
            raise ValueError("guideline_embedding_model and guideline_embedding_local are both set. Keep one")
        return self
