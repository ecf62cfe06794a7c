"""Every fact that the kernel takes as given of a game follows from the page, cited or not."""

from pathlib import Path

from coq_checks import needs_coq, rejections
from regretkit.formats.claim_files import entry
from regretkit_proofs import coq
from regretkit_proofs.coq import games
from regretkit_proofs.kernel import checker
from regretkit_proofs.kernel.axioms import AXIOMS
from regretkit_proofs.kernel.derivation import Derivation, Inference, ProofStep
from regretkit_proofs.kernel.language import GameSequent, read_term, sequent
from regretkit_reference.effort import UNLIMITED
from regretkit_reference.formula import parse

ZOO = Path(__file__).parent.parent / "zoo" / "rules"
LEFT_OUT = ("bias", "second_moment")  # a rule need have no estimates
AWKWARD = {
    "game": "bandit",
    "start": ["p(i) = 1/K", "regret(i) = 0", "w = eta", "λ = 0"],
    "update": [
        "n = 2",
        "x = (seen - 2)**n if 0 < seen < 1 or t == 1 and w != 0 else max_i(-regret(i))",
        "regret(i) += drawn(i)*(x - p(i)*drawn(i))",
        "λ = 1 + solve(λ**(1/3) + max(λ, w) + min_i(λ*p(i)) == 2 + w, 0, 8)",
        "p(i) = project(p(i) - eta*regret(i)) if λ >= 1 else leader(regret(i))",
    ],
    "parameters": {"eta": "1/t"},
}
CHOOSER = {
    "game": "advice",
    "start": ["errors(i) = 0"],
    "play": ["guess = sum_i(leader(errors(i))*advice(i))"],
    "update": ["errors(i) += c(i)*loss"],
}
CLAIMS = {
    "conditions": {"algorithm": "adahedge", "claim": "regret <= 2*gaps", "costs": "signed"},
    "root": {"algorithm": "tsallis-inf", "claim": "regret <= T", "adversary": "adaptive"},
    "a root for each arm": {"algorithm": ZOO / "kl-ucb.toml", "claim": "regret <= T", "costs": "binary"},
    "comparator": {"algorithm": "hedge-prior", "claim": "regret(u) <= sum_i(u(i)*log(u(i)/prior(i)))"},
    "free vector": {"algorithm": "ml-prod", "claim": "regret(i) <= T", "given": ["max_i(eta(i)) <= 1/2"]},
    "one table": {
        "algorithm": "optimistic-hedge",
        "claim": "regret(i) <= L + sum_t((c(i) - previous(c(i)))**2)",
        "given": ["sum_t(c(i)) <= L"],
        "variables": ["L"],
    },
    "draws in the full game": {"algorithm": "hedge", "claim": "P(sum_t(seen) - sum_t(loss) > 1) <= 1/2"},
    "means": {
        "algorithm": "follow-the-leader",
        "claim": "pseudo_regret <= max_i(gap(i))*T",
        "adversary": "iid",
    },
    "a bandit's means": {"algorithm": "ucb1", "claim": "pseudo_regret <= T", "adversary": "iid"},
    "rows afresh": {"algorithm": "ucb1", "claim": "pseudo_regret <= max_i(gap(i))*T", "adversary": "iid"},
    "a planted arm": {"algorithm": "any", "game": "bandit", "claim": "regret >= 0", "edge": "1/(4*T)"},
    "one in plain sight": {
        "algorithm": "any-deterministic",
        "game": "full",
        "claim": "regret >= 0",
        "edge": "1/K",
    },
    "a sequence": {"algorithm": "hedge", "claim": "E(tracking_regret(sqrt(T))) <= T", "adversary": "iid"},
    "awkward names": {"rule": AWKWARD, "claim": "cost <= T"},
    "no vote": {"rule": CHOOSER, "claim": "mistakes <= T"},
}


def export_of_the_facts(keys, monkeypatch, axioms=()):
    """Of a derivation that has a step for each fact and each of the axioms, and then assumes its claim."""
    keys = {key: str(x) if isinstance(x, Path) else x for key, x in keys.items()}
    adversary = {"edge": parse(keys.pop("edge"))} if "edge" in keys else {}
    claim = entry(keys).claim
    kernel = checker.Checker(claim, adversary, UNLIMITED)
    setting, (statement, conditions) = kernel.setting, kernel.setting.goals[-1]
    facts = [Inference("fact", name) for name in setting.facts if name not in LEFT_OUT]
    facts += axioms
    steps = [ProofStep(kernel.cited(x).statement, "", (x,), kernel.cited(x).conditions) for x in facts]
    steps.append(ProofStep(statement, "the claim, if it is true", (), (*conditions, statement)))
    setting.goals[:] = [GameSequent(statement, steps[-1].assuming)]
    with monkeypatch.context() as patch:
        patch.setattr(checker, "setting_of", lambda *_: setting)
        patch.setattr(games, "_steps_behind", lambda *_: range(1, len(steps) + 1))
        return coq.page_and_proof(Derivation(claim, tuple(steps), adversary=adversary))


@needs_coq
def test_coq_proves_each_fact(monkeypatch):
    assert rejections({name: export_of_the_facts(keys, monkeypatch) for name, keys in CLAIMS.items()}) == {}


@needs_coq
def test_coq_proves_each_axiom(monkeypatch):
    terms = {"x": "p(t, i)*c(t, i)", "y": "loss(t)", "z": "c(t, i) - 1/2", "a": "arm(t)"}
    axioms = []
    for name, text in AXIOMS.items():
        used = sequent(text).statement.symbols() & terms.keys()
        axioms.append(Inference("axiom", name, terms={key: read_term(terms[key]) for key in used}))
    export = export_of_the_facts({"algorithm": "exp3", "claim": "regret <= T"}, monkeypatch, axioms)
    assert rejections({"the axioms": export}) == {}
