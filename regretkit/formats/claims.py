"""A claim as it is stored inside a proof or a witness."""

from typing import Any

import msgspec

from regretkit_reference.adversary import AdversaryClass
from regretkit_reference.algorithms import Game, fields_of, read_rule
from regretkit_reference.algorithms.reading import read_formula
from regretkit_reference.claim import Claim, CostRange, read_comparison
from regretkit_reference.formula import parse_comparison


class ClaimData(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    statement: str
    given: list[str] = []
    algorithm: str | None = None
    game: Game | None = None
    adversary: AdversaryClass = "oblivious"
    parameters: dict[str, str] = {}
    costs: CostRange = "unit"
    rule: dict[str, Any] | None = None  # version 1 has none, and means the library's rule of that name

    @classmethod
    def of(cls, claim: Claim) -> "ClaimData":
        parameters = {name: str(formula) for name, formula in claim.parameters.items()}
        setting = claim.algorithm, claim.game, claim.adversary, parameters, claim.costs
        rule = None if claim.rule is None else fields_of(claim.rule)
        return cls(str(claim.statement), list(map(str, claim.given)), *setting, rule)

    def claim(self) -> Claim:
        read = parse_comparison if self.algorithm is None else read_comparison
        given = tuple(map(read, self.given))
        parameters = {name: read_formula(formula) for name, formula in self.parameters.items()}
        rule = None if self.rule is None else read_rule(self.rule, str(self.algorithm))
        statement = read(self.statement)
        return Claim(
            statement, given, self.algorithm, self.game, self.adversary, parameters, self.costs, rule
        )
