"""Claims that the theorems settle, one a line: algorithm and setting | parameters | given | statement."""

import os
import pickle
from dataclasses import replace
from hashlib import sha256

import pytest

from regretkit_proofs.tactic.proving import Attempt, attempt
from regretkit_proofs.theorems import citing
from regretkit_reference.claim import Claim
from regretkit_reference.claim.language import read_comparison, read_conditions
from regretkit_reference.formula import parse

_KINDS = {
    "game": ("full", "bandit", "advice"),
    "adversary": ("iid", "oblivious", "adaptive"),
    "costs": ("binary", "nonnegative", "real"),
}


def claim_of(line):
    setting, parameters, given, statement = (part.strip() for part in line.split("|"))
    algorithm, *words = setting.split()
    return Claim(
        read_comparison(statement),
        read_conditions(given) if given else (),
        algorithm,
        parameters={name.strip(): parse(x) for name, x in (p.split("=") for p in parameters.split(";") if p)},
        **{kind: word for word in words for kind, known in _KINDS.items() if word in known},
    )


@pytest.fixture
def shared_searches(tmp_path_factory, monkeypatch):
    """The tactic finds each proof once in a run, whichever test or worker asks. Each test still checks it."""
    base = tmp_path_factory.getbasetemp()
    folder = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def remembered(claim, budget):
        # Where nothing is drawn, the kernel's facts are the same for these two classes of adversary.
        alike = claim.adversary == "oblivious" and claim.game != "bandit" and not claim.form.draws
        key = repr(replace(claim, adversary="adaptive") if alike else claim)
        path = folder / f"{sha256(key.encode()).hexdigest()}.proof"
        if path.exists():
            return Attempt(replace(pickle.loads(path.read_bytes()), claim=claim))
        if (found := attempt(claim, budget)).derivation:
            draft = path.with_suffix(f".{os.getpid()}")
            draft.write_bytes(pickle.dumps(found.derivation))
            draft.replace(path)
        return found

    monkeypatch.setattr(citing, "attempt", remembered)


LECTURES = """
halving | | best == 0 | mistakes <= floor(log2(K))
weighted-majority adaptive | | | mistakes <= (log(K) + best*log(1/beta))/log(2/(1 + beta))
hedge nonnegative | | | regret <= eta/2*second_moment + log(K)/eta
hedge | | | final_weight >= exp(-eta*best)
hedge | eta = sqrt(2*log(K)/T) | | regret <= sqrt(2*T*log(K))
hedge adaptive | | | regret <= log(K)/eta + eta*T/8
hedge adaptive | eta = sqrt(2*log(K)/T) | | regret <= 0.625*sqrt(2*T*log(K))
multiplicative-weights | | eta <= 1/2 | cost <= (1 + eta)*best + log(K)/eta
exp3 adaptive | | | bias <= 0
exp3 adaptive | | | second_moment <= K*T
exp3 | | | regret <= log(K)/eta + eta*K*T/2
exp3 | eta = sqrt(2*log(K)/(T*K)) | | regret <= sqrt(2*T*K*log(K))
exp3 adaptive | eta = sqrt(2*log(K)/(T*K)) | | pseudo_regret <= sqrt(2*T*K*log(K))
follow-the-leader iid | | | pseudo_regret <= 1 + sqrt(2*T*log(K))
every full adaptive | | | pseudo_regret <= regret
any-deterministic advice | | best == 0 | mistakes >= min(T, floor(log2(K)))
any advice | | best == 0 | mistakes >= min(T, floor(log2(K)))/2
any-deterministic full | | | regret >= T*(1 - 1/K)
any-deterministic advice | | K >= 2 | regret >= T/2
any full iid | | K == 2 | regret >= sqrt(T/8)
""".strip().splitlines()

OTHERS = """
halving adaptive | | best == 0 | mistakes <= log2(K)
halving | | best == 0 | mistakes <= K - 1
halving | | best <= 0 | regret <= min(T, log(K)/log(2))
halving | | best == 0 and K <= 1000 | mistakes < 10
halving | | best == 0 | mistakes <= 1.5*log(K)
majority | | | mistakes <= T
weighted-majority | beta = 1/2 | | mistakes <= 2.41*(best + log2(K))
weighted-majority | beta = 1/2 | best <= m | mistakes <= 2.5*m + 3.5*log(K)
weighted-majority | beta = 1 - x | 0 < x <= 1/2 | mistakes <= 2*(1 + x)*best + 2*log(K)/x
weighted-majority | beta = 1/e | | mistakes <= 2.64*(best + log(K))
hedge | eta = sqrt(8*log(K)/T) | | regret <= sqrt(T*log(K)/2)
hedge | eta = 1/sqrt(T) | | regret <= (log(K) + 1/8)*sqrt(T)
hedge | eta = 1/sqrt(T) | K >= 2 | regret <= 1.2*log(K)*sqrt(T)
hedge | eta = 0.1 | | regret <= 10*log(K) + T/80
hedge | eta = sqrt(log(K)/T) | | pseudo_regret <= 2*sqrt(T*log(K))
hedge | eta = min(1/2, sqrt(2*log(K)/T)) | | regret <= min(T, sqrt(2*T*log(K)) + 2*log(K))
hedge | eta = min(1, sqrt(log(K)/T)) | | regret <= 2*sqrt(T*log(K))
hedge | eta = sqrt(2*log(K)/T) | K == 5 and T == 7 | regret < 3
hedge | eta = sqrt(2*log(K)/T) | K >= 2 | regret < sqrt(2*T*log(K))
hedge | eta = sqrt(2*log(K)/T) | T >= 8*log(K) | eta <= 1/2
hedge | eta = a*sqrt(log(K)/T) | a > 0 | regret/T <= (1/a + a/8)*sqrt(log(K)/T)
hedge | eta = T**(-1/3) | K == 2 | regret <= T**(2/3)
hedge | | | cost <= (eta*best + log(K))/(1 - exp(-eta))
hedge | eta = 1 | | cost <= 1.6*(best + log(K))
hedge | | eta <= 1 | cost <= (1 + eta)*best + 2*log(K)/eta
hedge | eta = log(1 + sqrt(2*log(K)/B)) | best <= B and B > 0 and K >= 2 | regret <= sqrt(2*B*log(K)) + log(K)
hedge | eta = 2*sqrt(log(K)/t) | | regret <= sqrt(T*log(K))
hedge | eta = sqrt(8*log(K)/t) | K >= 2 | regret <= sqrt(2*T*log(K)) + sqrt(log(K)/8)
multiplicative-weights | eta = min(1/2, sqrt(log(K)/T)) | | regret <= 2*sqrt(T*log(K))
multiplicative-weights | eta = sqrt(log(K)/T) | T >= 4*log(K) | regret <= 2*sqrt(T*log(K))
multiplicative-weights | eta = 1/2 | | cost <= 1.39*best + 2*log(K)
multiplicative-weights | | eta <= 1/2 | regret <= eta*T + log(K)/eta
multiplicative-weights | eta = 0.1 | | regret <= 0.014*T + 10*log(K)
exp3 | eta = sqrt(log(K)/(T*K)) | | regret <= 1.5*sqrt(T*K*log(K))
exp3 iid | eta = 1/sqrt(K*T) | | pseudo_regret <= (log(K) + 1/2)*sqrt(K*T)
exp3 | eta = sqrt(2*log(K)/T) | | regret <= (K + 1)*sqrt(T*log(K)/2)
exp3 adaptive | eta = sqrt(2*log(K)/(T*K)) | T <= 2*K*log(K) | regret <= sqrt(2*T*K*log(K))
exp3 adaptive | eta = sqrt(log(K)/(t*K)) | | pseudo_regret <= 2*sqrt(T*K*log(K))
exp3 | | | bias == 0
exp3-auer | gamma = min(1, sqrt(K*log(K)/((e - 1)*T))) | | regret <= 2.63*sqrt(T*K*log(K))
exp3-ix | | | regret <= T
follow-the-leader iid | | K >= 2 | pseudo_regret <= 2*sqrt(T*log(K*T))
follow-the-leader iid | | K >= 2 | regret <= 4*sqrt(T*log(K*T))
follow-the-leader adaptive | | | regret <= T
any advice | | K >= 2 | regret >= sqrt(T)/3
any-deterministic bandit | | K >= 2 | regret >= T/2
any-deterministic advice | | best == 0 and T >= log2(K) | mistakes > log2(K) - 1
""".strip().splitlines()
