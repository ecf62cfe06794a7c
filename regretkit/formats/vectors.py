"""The test-vector file. Its JSON Schema is made from these types, docstrings included."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from regretkit.formats import documents
from regretkit.formats.files import FilePath
from regretkit_reference.algorithms import Game

Bit = Literal[0, 1]
Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=1)]


class Step(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """Rounds with one input: `costs` (full feedback), `arm` and `cost` (bandit), or `advice` and `outcome`.

    In each round, ask the learner for its probabilities or its prediction, compare that with
    `probabilities` or `prediction` if the step has one, and then update the learner with the input.
    """

    repeat: Annotated[int, Meta(ge=1, description="The number of rounds.")]
    costs: tuple[Share, ...] | None = None
    arm: Annotated[int, Meta(ge=0, description="Counted from 0. It replaces the learner's draw.")] | None = (
        None
    )
    cost: Share | None = None
    advice: tuple[Bit, ...] | None = None
    outcome: Bit | None = None
    probabilities: Annotated[tuple[Share, ...], Meta(description="Certified to within 1e-15.")] | None = None
    tolerance: Annotated[float, Meta(gt=0, description="Absolute, for each probability.")] | None = None
    prediction: Bit | None = None


class Vector(msgspec.Struct, frozen=True):
    """One test, for a fresh learner. It has at most `horizon` rounds."""

    name: str
    catches: Annotated[str, Meta(description="The fault that a failure points to.")]
    arms: Count
    horizon: Count
    parameters: Annotated[
        dict[str, float | list[float]],
        Meta(description="All that do not change with the round. A list has a number for each arm."),
    ]
    steps: tuple[Step, ...]


class Vectors(msgspec.Struct, frozen=True, kw_only=True):
    """Test vectors for one online learning algorithm."""

    format: Literal["regretkit-vectors"]
    version: Literal[1]
    algorithm: str
    game: Game
    state: Annotated[Literal["float64", "float32"], Meta(description="The floats that tolerances allow for.")]
    formulas: Annotated[
        dict[str, str], Meta(description="The parameters that were asked for or that vary, in K, T and t.")
    ]
    omitted: Annotated[tuple[str, ...], Meta(description="Tests that these settings put out of reach.")]
    vectors: tuple[Vector, ...]

    def to_json(self) -> dict[str, Any]:
        return msgspec.json.decode(msgspec.json.encode(self), type=dict[str, Any])

    def save(self, path: FilePath) -> None:
        documents.write(path, "vectors", self)


def schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Vectors)}
