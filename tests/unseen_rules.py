"""True bounds on rules that have no written derivation, and changes that make them false."""

RATE, SMALL = {"eta": "eta > 0"}, {"eta": "0 < eta <= 1/2"}
WEIGHTS = "w(i) = 1 | p(i) = proportional(w(i))"
HEDGE = "regret <= log(K)/eta + eta*T/8"
ESTIMATE = "drawn(i)*seen/p(i)"
ROOT = "x = solve(sum_i(1/(y(i) - x)**2) == 1, min_i(y(i)) - sqrt(K), min_i(y(i)) - 1)"
SHARE = "p(i) = 1/K | | v(i) = proportional(p(i)*exp(-eta*c(i))); p(i) = (1 - a)*v(i) + a/K"
SWITCHES = {"variables": ["m"], "given": ["0 <= m <= T - 1"]}

# The game, the start, the play and the update; the parameters' ranges; the claim; and its other keys.
QUICK = {
    "weights": (f"full | {WEIGHTS} | w(i) *= exp(-eta*c(i))", RATE, HEDGE, {}),
    "prod": (
        f"full | {WEIGHTS} | w(i) *= 1 - eta*c(i)",
        {"eta": "0 < eta < 1"},
        "regret(i) <= log(K)/eta + eta*sum_t(c(i)**2)",
        {"given": ["eta <= 1/2"]},
    ),
    "matching": (
        "full | R(i) = 0 | p(i) = proportional(max(R(i), 0)) | R(i) += loss - c(i)",
        {},
        "regret <= sqrt(K*T)",
        {},
    ),
    "descent": (
        "full | p(i) = 1/K | | p(i) = project(p(i) - eta*c(i))",
        RATE,
        "regret(u) <= sum_i((u(i) - 1/K)**2)/(2*eta) + eta/2*sum_t(sum_i(c(i)**2))",
        {},
    ),
    "bandit": (
        f"bandit | {WEIGHTS} | w(i) *= exp(-eta*{ESTIMATE})",
        RATE,
        "regret <= log(K)/eta + eta*K*T/2",
        {},
    ),
    "vote": (
        "advice | w(i) = 1 | guess = vote(w(i)) | w(i) *= 1 - c(i)/2",
        {},
        "mistakes <= 2.41*(best + log2(K))",
        {},
    ),
}
SLOW = {
    "regrets, tuned in place": (
        "full | R(i) = 0 | p(i) = proportional(exp(sqrt(8*log(K)/T)*R(i))) | R(i) += loss - c(i)",
        {},
        "regret <= sqrt(T*log(K)/2)",
        {},
    ),
    "a capped rate": (
        f"full | {WEIGHTS} | w(i) *= 1 - eta*c(i)",
        {"eta": "0 <= eta < 1"},
        "regret <= 2*sqrt(T*log(K))",
        {"parameters": {"eta": "min(1/2, sqrt(log(K)/T))"}},
    ),
    "logarithms": (
        "full | x(i) = -log(K) | p(i) = exp(x(i))"
        " | y(i) = x(i) - eta*c(i); x(i) = y(i) - log(sum_i(exp(y(i))))",
        RATE,
        HEDGE,
        {},
    ),
    "a falling rate": (
        "full | L(i) = 0 | p(i) = proportional(exp(-L(i)/sqrt(t + 1))) | L(i) += c(i)",
        {},
        "regret <= sqrt(T + 1)*(log(K) + 1/4)",
        {},
    ),
    "sharing": (
        f"full | {WEIGHTS} | v(i) = w(i)*exp(-eta*c(i)); w(i) = (1 - a)*v(i) + a*sum_i(v(i))/K",
        RATE | {"a": "0 < a < 1"},
        "regret <= (log(K) - T*log(1 - a))/eta + eta*T/8",
        {},
    ),
    "optimism": (
        "full | w(i) = 1; m(i) = 0 | p(i) = proportional(w(i)*exp(-eta*m(i)))"
        " | w(i) *= exp(-eta*c(i)); m(i) = c(i)",
        RATE,
        "regret <= log(K)/eta + eta/2*sum_t(max_i(abs(c(i) - previous(c(i))))**2)",
        {},
    ),
    "second order": (
        "full | L(i) = 0; V(i) = 0 | p(i) = proportional(exp(-eta*L(i) - eta**2*V(i)))"
        " | L(i) += c(i); V(i) += c(i)**2",
        SMALL,
        "regret(i) <= log(K)/eta + eta*V(i)",
        {},
    ),
    "predictive matching": (
        "full | Q(i) = 0; m(i) = 0 | p(i) = proportional(max(Q(i) + m(i), 0))"
        " | r(i) = loss - c(i); Q(i) = max(Q(i) + r(i), 0); m(i) = r(i)",
        {},
        "regret <= sqrt(sum_t(sum_i((r(i) - m(i))**2)))",
        {},
    ),
    "lazy descent": (
        "full | L(i) = 0 | p(i) = project(-L(i)/sqrt(K*t)) | L(i) += c(i)",
        {},
        "regret <= 3/2*sqrt(K*T)",
        {},
    ),
    "exploration": (
        f"bandit | w(i) = 1 | p(i) = (1 - g)*proportional(w(i)) + g/K | w(i) *= exp(-eta*{ESTIMATE})",
        RATE | {"g": "0 < g <= 1"},
        "pseudo_regret <= log(K)/eta + eta*K*T/2 + g*T",
        {"adversary": "adaptive"},
    ),
    "a root": (
        f"bandit | p(i) = 1/K | | y(i) = 1/sqrt(p(i)) + eta*{ESTIMATE}; {ROOT}; p(i) = 1/(y(i) - x)**2",
        RATE,
        "pseudo_regret <= 2*sqrt(K)/eta + eta*sqrt(K)*T",
        {},
    ),
    "a rate that the costs set": (
        "full | p(i) = 1/K; G = 1 | | G += sum_i(c(i)**2); p(i) = project(p(i) - c(i)/sqrt(G))",
        {},
        "regret <= 2*sqrt(1 + sum_t(sum_i(c(i)**2)))",
        {},
    ),
    "a tail": (
        f"full | {WEIGHTS} | w(i) *= exp(-eta*c(i))",
        RATE,
        "P(sum_t(seen) - best > log(K)/eta + eta*T/8 + sqrt(T*log(1/delta)/2)) <= delta",
        {"given": ["0 < delta < 1"]},
    ),
    "small gains": (
        "bandit | w(i) = 1 | p(i) = (1 - g)*proportional(w(i)) + g/K"
        " | w(i) *= exp(g*drawn(i)*(1 - seen)/(K*p(i)))",
        {"g": "0 < g <= 1"},
        "regret <= (e - 1)*g*(T - best) + K*log(K)/g",
        {},
    ),
    "the state": (
        "full | Q(i) = 0 | p(i) = proportional(Q(i)) | Q(i) = max(Q(i) + loss - c(i), 0)",
        {},
        "sum_i(Q(i)**2) <= K*T",
        {},
    ),
    "a tuned corollary": (
        f"full | {WEIGHTS} | w(i) = w(i)/(1 + eta*c(i))",
        RATE,
        "regret <= sqrt(2*T*log(K))",
        {"parameters": {"eta": "sqrt(2*log(K)/T)"}, "given": ["K >= 2"]},
    ),
    "small losses": (
        f"full | {WEIGHTS} | w(i) *= exp(-eta*c(i))",
        RATE,
        "regret <= sqrt(2*L*log(K)) + log(K)",
        {
            "parameters": {"eta": "log(1 + sqrt(2*log(K)/L))"},
            "given": ["K >= 2", "L > 0", "best <= L"],
            "variables": ["L"],
        },
    ),
    "a prior": (
        "full | w(i) = q(i) | p(i) = proportional(w(i)) | w(i) *= 1 + eta*(loss - c(i))",
        SMALL | {"q(i)": "q(i) > 0"},
        "regret(u) <= sum_i(u(i)*log(u(i)/q(i)))/eta + eta*sum_t(sum_i(u(i)*(loss - c(i))**2))",
        {"given": ["sum_i(q(i)) == 1"]},
    ),
    "a delay": (
        "full | L(i) = 0; m(i) = 0 | p(i) = proportional(exp(-eta*L(i))) | L(i) += m(i); m(i) = c(i)",
        RATE,
        "regret <= log(K)/eta + 2*eta*T + 1",
        {},
    ),
    "two projections": (
        "full | z(i) = 1/K; m(i) = 0 | p(i) = project(z(i) - eta*m(i))"
        " | z(i) = project(z(i) - eta*c(i)); m(i) = c(i)",
        RATE,
        "regret <= 1/(2*eta) + eta/2*sum_t(sum_i((c(i) - m(i))**2))",
        {},
    ),
    "lazy optimism": (
        "full | L(i) = 0; m(i) = 0 | p(i) = project(-eta*(L(i) + m(i))) | L(i) += c(i); m(i) = c(i)",
        RATE,
        "regret <= 1/(2*eta) + eta*sum_t(sum_i((c(i) - previous(c(i)))**2))",
        {},
    ),
    "a rate that the losses set": (
        "full | L(i) = 0; H = 1 | p(i) = proportional(exp(-L(i)/sqrt(H))) | L(i) += c(i); H += loss",
        {},
        "regret <= (log(K) + 2)*sqrt(1 + sum_t(loss))",
        {},
    ),
    "averages": (
        "full | A(i) = 0 | p(i) = proportional(A(i) if A(i) > 0 else 0) | A(i) += (loss - c(i) - A(i))/t",
        {},
        "regret <= sqrt(K*T)",
        {},
    ),
    "any power": (
        "full | R(i) = 0 | p(i) = proportional(max(R(i), 0)**(q - 1)) | R(i) += loss - c(i)",
        {"q": "q >= 2"},
        "regret <= sqrt((q - 1)*T*K**(2/q))",
        {},
    ),
    "sinh": (
        "full | R(i) = 0 | p(i) = proportional(exp(eta*max(R(i), 0)) - exp(-eta*max(R(i), 0)))"
        " | R(i) += loss - c(i)",
        RATE,
        "regret <= log(2*K)/eta + eta*T/2",
        {},
    ),
    "a bandit that shares": (
        f"bandit | p(i) = 1/K | | p(i) = (1 - a)*proportional(p(i)*exp(-eta*{ESTIMATE})) + a/K",
        RATE | {"a": "0 < a < 1"},
        "E(regret(u)) <= (log(K) - T*log(1 - a))/eta + eta*K*T/2",
        {},
    ),
    "a cautious vote": (
        "advice | w(i) = 1 | guess = 1 if sum_i(w(i)*advice(i)) >= sum_i(w(i))/2 else 0"
        " | w(i) *= 1 - c(i)*loss/2",
        {},
        "mistakes <= 2.41*(best + log2(K))",
        {},
    ),
    "elimination": (
        "advice | a(i) = 1 | guess = vote(a(i)) | a(i) = a(i) if advice(i) == outcome else 0",
        {},
        "mistakes <= log2(K)",
        {"given": ["best == 0"]},
    ),
    "a distribution by itself": (
        "full | w(i) = 1/K | p(i) = w(i) | w(i) = w(i)*(1 - eta*c(i))/(1 - eta*loss)",
        SMALL,
        "regret <= eta*best + log(K)/eta",
        {},
    ),
    "a counter and a prior": (
        "full | L(i) = 0; n = 1 | p(i) = proportional(q(i)*exp(-L(i)/sqrt(n))) | L(i) += c(i); n += 1",
        {"q(i)": "q(i) > 0"},
        "regret(i) <= sqrt(T)*(log(1/q(i)) + 1/4)",
        {"given": ["sum_i(q(i)) == 1"]},
    ),
    "a negative exponent": (
        f"full | {WEIGHTS} | w(i) *= (1 + eta)**(-c(i))",
        RATE,
        "cost <= (1 + eta)*best + (1 + 1/eta)*log(K)",
        {},
    ),
    "a clipped estimate": (
        f"bandit | {WEIGHTS} | w(i) *= exp(-eta*min({ESTIMATE}, B))",
        RATE | {"B": "B >= 1"},
        "pseudo_regret <= log(K)/eta + eta*K*T/2 + K*T/B",
        {},
    ),
    "weighted rounds": (
        "full | R(i) = 0 | p(i) = proportional(max(R(i), 0)) | R(i) += t*(loss - c(i))",
        {},
        "sum_t(t*(loss - c(i))) <= sqrt(K*sum_t(t**2))",
        {},
    ),
    "a perceptron": (
        "advice | w(i) = 0 | guess = vote(w(i)) | w(i) += loss*(1 - 2*c(i))",
        {},
        "mistakes <= K + 4*best",
        {},
    ),
    "no gain": (f"full | {WEIGHTS} | w(i) *= exp(-eta*c(i))", RATE, "regret >= 0", {}),
    "the total weight": (
        f"full | {WEIGHTS} | w(i) *= 1 - eta*c(i)",
        SMALL,
        "sum_i(w(i)) <= K*exp(-eta*cost)",
        {},
    ),
    "a perfect expert": (
        f"full | {WEIGHTS} | w(i) *= 1 - c(i)",
        {},
        "cost <= log(K)",
        {"given": ["best == 0"], "costs": "binary"},
    ),
    "a divergence with zeros": (
        f"full | {WEIGHTS} | w(i) *= exp(-eta*c(i))",
        RATE,
        "regret(u) <= sum_i(u(i)*log(K*u(i)) if u(i) > 0 else 0)/eta + eta*T/8",
        {},
    ),
    "squared costs": (
        f"full | {WEIGHTS} | w(i) *= exp(-eta*c(i)**2)",
        RATE,
        "sum_t(sum_i(p(i)*c(i)**2) - c(i)**2) <= log(K)/eta + eta*T/8",
        {},
    ),
    "a falling step": (
        f"full | {WEIGHTS} | w(i) *= exp(-c(i)/sqrt(t))",
        {},
        "sum_t((loss - c(i))/sqrt(t)) <= log(K) + (1 + log(T))/8",
        {},
    ),
    "a root of the weights": (
        f"full | {WEIGHTS} | w(i) = (w(i)*exp(-c(i)/sqrt(t)))**sqrt(t/(t + 1))",
        {},
        "regret <= sqrt(T)*(log(K) + 1/4)",
        {},
    ),
    "a rate in the state": (
        "full | L(i) = 0; r = 1 | p(i) = proportional(exp(-r*L(i))) | L(i) += c(i); r = 1/(t + 1)",
        {},
        "regret <= T*log(K) + (1 + log(T))/8",
        {},
    ),
    "a root of the mean cost": (
        "full | L(i) = 0; H = 0 | p(i) = proportional(exp(-L(i)/sqrt(1 + H))) | L(i) += c(i); H += loss",
        {},
        "regret <= (log(K) + 1)*sqrt(1 + cost)",
        {},
    ),
    "a grid of rates": (
        "full | R(i) = 0; V(i) = 0 | p(i) = proportional(2*exp(R(i)/2 - V(i)/4) + exp(R(i)/4 - V(i)/16))"
        " | R(i) += loss - c(i); V(i) += (loss - c(i))**2",
        {},
        "regret(i) <= 2*log(2*K) + V(i)/2",
        {},
    ),
    "descent on gains": (
        "full | p(i) = 1/K | | p(i) = project(p(i) + eta*(1 - c(i)))",
        RATE,
        "regret <= 1/(2*eta) + eta*K*T/8",
        {},
    ),
    "matching that explores": (
        "full | R(i) = 0 | q(i) = proportional(max(R(i), 0)); p(i) = (1 - g)*q(i) + g/K"
        " | R(i) += sum_i(q(i)*c(i)) - c(i)",
        {"g": "0 < g < 1"},
        "regret <= sqrt(K*T) + g*T",
        {},
    ),
    "matching that forgives": (
        "full | R(i) = 0 | p(i) = proportional(max(R(i), 0))"
        " | x(i) = R(i) + loss - c(i); R(i) = x(i) if x(i) > 0 else x(i)/2",
        {},
        "regret <= sqrt(K*T)",
        {},
    ),
    "a sum of totals": (
        "full | Q(i) = 0 | p(i) = proportional(Q(i)) | Q(i) = max(Q(i) + loss - c(i), 0)",
        {},
        "regret(i) <= sqrt(sum_i(sum_t((loss - c(i))**2)))",
        {},
    ),
    "a power in a branch": (
        "full | R(i) = 0 | p(i) = proportional(R(i)**2 if R(i) > 0 else 0) | R(i) += loss - c(i)",
        {},
        "regret <= sqrt(2*T)*K**(1/3)",
        {},
    ),
    "a tuned vote": (
        "advice | w(i) = 1 | guess = vote(w(i)) | w(i) *= 1 - eta*c(i)",
        SMALL,
        "mistakes <= 2*best + 4*sqrt(L*log(K))",
        {
            "parameters": {"eta": "sqrt(log(K)/L)"},
            "given": ["K >= 2", "L >= 4*log(K)", "best <= L"],
            "variables": ["L"],
        },
    ),
    "both tails": (
        "full | n = 0 | p(i) = 1/K | n += 1",
        {},
        "P(abs(sum_t(seen - loss)) > sqrt(T*log(2/delta)/2)) <= delta",
        {"given": ["0 < delta < 1"]},
    ),
    "the lower tail": (
        "full | n = 0 | p(i) = 1/K | n += 1",
        {},
        "P(sum_t(loss - seen) > sqrt(T*log(1/delta)/2)) <= delta",
        {"given": ["0 < delta < 1"]},
    ),
    "a count of errors": (
        "advice | m(i) = 0 | guess = vote(1 if m(i) == 0 else 0) | m(i) += c(i)",
        {},
        "mistakes <= log2(K)",
        {"given": ["best == 0"]},
    ),
    "tracking": (
        f"full | {SHARE}",
        RATE | {"a": "0 < a < 1"},
        "tracking_regret(m) <= ((m + 1)*log(K) - m*log(a) - (T - 1 - m)*log(1 - a))/eta + eta*T/8",
        SWITCHES,
    ),
    "tracking by a share for the others": (
        f"full | {WEIGHTS} | v(i) = w(i)*exp(-eta*c(i));"
        " w(i) = (1 - a)*v(i) + a*(sum_i(v(i)) - v(i))/(K - 1)",
        RATE | {"a": "0 < a <= 1/2"},
        "tracking_regret(2) <= (log(K) + 2*log((K - 1)/a) - T*log(1 - a))/eta + eta*T/8",
        {"given": ["K >= 2"]},
    ),
    "tracking by descent": (
        "full | p(i) = 1/K | | p(i) = project(p(i) - eta*c(i))",
        RATE,
        "tracking_regret(m) <= (1 + 2*m)/(2*eta) + eta*K*T/2",
        SWITCHES,
    ),
    "a floor under the play": (
        f"full | {SHARE}",
        RATE | {"a": "0 < a < 1"},
        "cost >= a*sum_t(sum_i(c(i)))/K",
        {},
    ),
    "a floor under the weights": (
        "full | p(i) = 1/K | | p(i) = proportional(max(proportional(p(i)*exp(-eta*c(i))), a/K))",
        RATE | {"a": "0 < a < 1"},
        "regret <= (log(K) + a*T)/eta + eta*T/8",
        {},
    ),
    "a prior that telescopes": (
        "full | w(i) = 1/((i + 1)*(i + 2)) | p(i) = proportional(w(i)) | w(i) *= exp(-eta*c(i))",
        RATE,
        "regret(i) <= log((i + 1)*(i + 2))/eta + eta*T/8",
        {},
    ),
    "a prior with no closed total": (
        "full | w(i) = 1/(i + 1)**2 | p(i) = proportional(w(i)) | w(i) *= exp(-eta*c(i))",
        RATE,
        "regret(i) <= log(2*(i + 1)**2)/eta + eta*T/8",
        {},
    ),
    "matching with a prior": (
        "full | R(i) = 0 | p(i) = proportional(max(R(i), 0)/(i + 1)) | R(i) += loss - c(i)",
        {},
        "regret(i) <= sqrt((i + 1)*T*sum_i(1/(i + 1)))",
        {},
    ),
    "a start on one arm": (
        "full | p(i) = 1 if i == 0 else 0 | | p(i) = project(p(i) - eta*c(i))",
        RATE,
        "regret <= 1/eta + eta*K*T/2",
        {},
    ),
    "a root at any power": (
        "bandit | S(i) = 0"
        " | x = solve(sum_i((S(i) - x)**(-q)) == 1, min_i(S(i)) - K**(1/q), min_i(S(i)) - 1);"
        f" p(i) = (S(i) - x)**(-q) | S(i) += eta*{ESTIMATE}",
        RATE | {"q": "q > 1"},
        "pseudo_regret <= q/(q - 1)*K**(1/q)/eta + q*eta*T*K**(1 - 1/q)/2",
        {},
    ),
    "a softmax by a root": (
        "full | L(i) = 0"
        " | x = solve(sum_i(exp(x - eta*L(i))) == 1, eta*min_i(L(i)) - log(K), eta*min_i(L(i)));"
        " p(i) = exp(x - eta*L(i)) | L(i) += c(i)",
        RATE,
        HEDGE,
        {},
    ),
    "a share at the end of its range": (
        "full | w(i) = 1 | p(i) = (1 - g)*proportional(w(i)) + g/K | w(i) *= exp(-eta*c(i))",
        RATE | {"g": "0 <= g <= 1"},
        "regret <= log(K)/eta + eta*T/8 + g*T",
        {},
    ),
    "a power of signed regrets": (
        "full | R(i) = 0 | p(i) = proportional(max(R(i), 0)**3) | R(i) += loss - c(i)",
        {},
        "regret <= 2*sqrt(3*T)*K**(1/4)",
        {"costs": "signed"},
    ),
    "matching with a floor": (
        "full | Q(i) = 1 | p(i) = proportional(Q(i)) | Q(i) = max(Q(i) + loss - c(i), 1)",
        {},
        "regret <= sqrt(2*K*T + K)",
        {},
    ),
    "tracking by a quotient": (
        "full | p(i) = 1/K | | p(i) = (T*proportional(p(i)*exp(-eta*c(i))) + 1/K)/(T + 1)",
        RATE,
        "tracking_regret(1) <= (2*log(K) + log(T + 1) + 1)/eta + eta*T/8",
        {},
    ),
    "clipped matching that explores": (
        "full | Q(i) = 0 | q(i) = proportional(Q(i)); p(i) = g/K + (1 - g)*q(i)"
        " | Q(i) = max(Q(i) + sum_i(q(i)*c(i)) - c(i), 0)",
        {"g": "0 <= g <= 1"},
        "regret <= sqrt(K*T) + g*T",
        {},
    ),
    "one arm's estimate": (
        "bandit | S(i) = 0 | p(i) = proportional(exp(-eta*S(i))) | S(i) += drawn(i)*seen/(p(i) + g)",
        RATE | {"g": "g > 0"},
        "P(S(i) - sum_t(c(i)) > log(1/delta)/(2*g)) <= delta",
        {"given": ["0 < delta < 1"]},
    ),
    "matching on estimates": (
        "bandit | R(i) = 0 | q(i) = proportional(max(R(i), 0)); p(i) = (1 - g)*q(i) + g/K"
        f" | x(i) = {ESTIMATE}; R(i) += sum_i(q(i)*x(i)) - x(i)",
        {"g": "0 < g < 1"},
        "pseudo_regret <= g*T + K*sqrt(2*T/g)",
        {},
    ),
    "a share that fades": (
        "full | p(i) = 1/K | | v(i) = p(i)*exp(-eta*c(i)); p(i) = (t*v(i)/sum_i(v(i)) + 1/K)/(t + 1)",
        RATE,
        "regret <= log(K*(T + 1))/eta + eta*T/8",
        {},
    ),
    "regrets that decay": (
        "full | Q(i) = 0 | p(i) = proportional(Q(i)) | y(i) = g*Q(i) + loss - c(i);"
        " Q(i) = (y(i) + abs(y(i)))/2",
        {"g": "0 < g < 1"},
        "max_i(Q(i)) <= sqrt(K/(1 - g**2))",
        {},
    ),
    "every arm's estimate": (
        "bandit | S(i) = 0 | p(i) = 1/K | S(i) += drawn(i)*seen/(p(i) + g)",
        {"g": "g > 0"},
        "P(max_i(S(i) - sum_t(c(i))) > log(K/delta)/(2*g)) <= delta",
        {"given": ["0 < delta < 1"]},
    ),
    "a tail for small losses": (
        f"full | {WEIGHTS} | w(i) = w(i)/(1 + c(i))",
        {},
        "P(sum_t(seen) > 4*best + 4*log(K) + log(1/delta)) <= delta",
        {"given": ["0 < delta < 1"]},
    ),
    "no gain for a play that is kept": (
        "full | p(i) = 1/K | | p(i) = proportional(p(i)*exp(-eta*c(i)))",
        RATE,
        "regret >= 0",
        {},
    ),
    "a blend": (
        "full | w(i) = 1; Q(i) = 0 | q(i) = proportional(Q(i)); p(i) = (proportional(w(i)) + q(i))/2"
        " | w(i) *= exp(-eta*c(i)); Q(i) = max(Q(i) + sum_i(q(i)*c(i)) - c(i), 0)",
        RATE,
        "2*regret <= log(K)/eta + eta*T/8 + sqrt(K*T)",
        {},
    ),
    "an exp-concave loss": (
        f"full | {WEIGHTS} | w(i) *= exp(-c(i)**2/2)",
        {},
        "sum_t(loss**2 - c(i)**2) <= 2*log(K)",
        {},
    ),
    "a prior that rises": (
        "full | L(i) = 0 | p(i) = proportional((i + 1)*exp(-eta*L(i))) | L(i) += c(i)",
        RATE,
        "regret(i) <= log(K*(K + 1)/(2*(i + 1)))/eta + eta*T/8",
        {},
    ),
    "a root that is tuned in place": (
        "bandit | S(i) = 0 | d(i) = (S(i) - min_i(S(i)))/sqrt(T);"
        " z = solve(sum_i((z + d(i))**(-2)) == 1, 1/2, K + 1); p(i) = (z + d(i))**(-2)"
        f" | S(i) += {ESTIMATE}",
        {},
        "pseudo_regret <= 3*sqrt(K*T)",
        {},
    ),
    "mean costs": (
        "full | A(i) = 0 | p(i) = proportional(exp(-eta*(t - 1)*A(i))) | A(i) += (c(i) - A(i))/t",
        RATE,
        HEDGE,
        {},
    ),
    "a longer delay": (
        "full | L(i) = 0; a(i) = 0; b(i) = 0 | p(i) = proportional(exp(-eta*L(i)))"
        " | L(i) += b(i); b(i) = a(i); a(i) = c(i)",
        RATE,
        "regret <= log(K)/eta + 3*eta*T",
        {},
    ),
    "rounds weighted afterwards": (
        "full | Q(i) = 0 | p(i) = proportional(Q(i)) | Q(i) = max(Q(i) + loss - c(i), 0)",
        {},
        "sum_t(t*(loss - c(i))) <= T*sqrt(K*T)",
        {},
    ),
    "the cost on both sides": (
        "full | p(i) = 1/K | | y(i) = 1/p(i) + eta*c(i);"
        " z = solve(sum_i(1/(y(i) - z)) == 1, min_i(y(i)) - K, min_i(y(i)) - 1); p(i) = 1/(y(i) - z)",
        RATE,
        "regret(u) <= sum_i(log(1/(K*u(i))))/eta + eta*sum_t(loss)",
        {"given": ["u(i) > 0"]},
    ),
}

# A change to the case's text or keys, each of which makes its claim false.
SABOTAGE = [
    ("weights", "eta*T/8", "eta*T/80"),
    ("weights", "exp(-eta", "exp(eta"),
    ("prod", "eta*sum_t", "eta/9*sum_t"),
    ("prod", "eta <= 1/2", "eta > 0"),
    ("matching", "sqrt(K*T)", "sqrt(K*T)/9"),
    ("matching", "loss - c(i)", "c(i) - loss"),
    ("descent", "/(2*eta)", "/(20*eta)"),
    ("descent", "p(i) - eta", "p(i) + eta"),
    ("bandit", "log(K)/eta", "log(K)/(9*eta)"),
    ("bandit", "seen/p(i)", "seen"),
    ("vote", "2.41", "2.4"),
    ("vote", "c(i)/2", "c(i)/20"),
]
SLOW_SABOTAGE = [
    ("a tuned corollary", "regret <= sqrt(2*T*log(K))", "regret <= sqrt(2*T*log(K))/9"),
    ("small losses", "best <= L", "best >= L"),
    ("a prior", "sum_i(q(i)) == 1", "sum_i(q(i)) >= 1"),
    ("a delay", "L(i) += m(i)", "L(i) += -m(i)"),
    ("two projections", "z(i) - eta*m(i)", "z(i) + eta*m(i)"),
    ("lazy optimism", "1/(2*eta)", "1/(20*eta)"),
    ("a falling rate", "sqrt(t + 1)", "(t + 1)"),
    ("a rate that the losses set", "H += loss", "H += 9*t*loss"),
    ("averages", "sqrt(K*T)", "sqrt(K*T)/9"),
    ("any power", "regret <= sqrt", "9*regret <= sqrt"),
    ("sinh", "log(2*K)/eta + ", ""),
    ("a bandit that shares", " - T*log(1 - a)", ""),
    ("a root", "eta*sqrt(K)*T", "1"),
    ("a cautious vote", "2.41", "1.9"),
    ("elimination", "best == 0", "best >= 0"),
    ("a perceptron", "4*best", "best"),
    ("a distribution by itself", "1 - eta*loss", "1 + eta*loss"),
    ("a counter and a prior", "n += 1", "n += n"),
    ("a clipped estimate", " + K*T/B", ""),
    ("weighted rounds", "t**2", "t"),
    ("no gain", "regret >= 0", "regret >= 1/9"),
    ("the total weight", "-eta*cost", "-2*eta*cost"),
    ("a perfect expert", "best == 0", "best >= 0"),
    ("a divergence with zeros", "K*u(i)", "u(i)"),
    ("squared costs", "log(K)/eta", "log(K)/(9*eta)"),
    ("a falling step", "log(K) + ", ""),
    ("a root of the weights", "**sqrt(t/(t + 1))", "**(1/2)"),
    ("a rate in the state", "T*log(K)", "log(K)"),
    ("a root of the mean cost", "log(K) + 1", "1"),
    ("a grid of rates", "2*log(2*K)", "log(2*K)/9"),
    ("descent on gains", "1/(2*eta)", "1/(20*eta)"),
    ("matching that explores", " + g*T", ""),
    ("matching that forgives", "x(i)/2", "2*x(i)"),
    ("a sum of totals", "regret(i)", "9*regret(i)"),
    ("a power in a branch", "sqrt(2*T)", "sqrt(T)/9"),
    ("a tuned vote", "2*best", "best"),
    ("both tails", "T*log(2/delta)/2", "T*log(2/delta)/20"),
    ("the lower tail", "T*log(1/delta)/2", "T*log(1/delta)/20"),
    ("a count of errors", "log2(K)", "log2(K)/2"),
    ("tracking", "tracking_regret(m)", "tracking_regret(m + 1)"),
    ("tracking", " - m*log(a)", ""),
    ("tracking by a share for the others", "tracking_regret(2)", "tracking_regret(9)"),
    ("tracking by descent", "1 + 2*m", "1"),
    ("a floor under the play", "cost >= a", "cost >= 2*a"),
    ("a floor under the weights", " + a*T", ""),
    ("a prior that telescopes", "log((i + 1)*(i + 2))", "log(2)"),
    ("a prior with no closed total", "log(2*(i + 1)**2)", "log((i + 1)**2)"),
    ("matching with a prior", "(i + 1)*T", "T/9"),
    ("a start on one arm", "1/eta", "1/(9*eta)"),
    ("a root at any power", "q/(q - 1)*", "1/(9*q)*"),
    ("a power of signed regrets", "2*sqrt(3*T)", "sqrt(T)/9"),
    ("matching with a floor", "c(i), 1)", "c(i), t**2)"),
    ("tracking by a quotient", " + log(T + 1) + 1", ""),
    ("clipped matching that explores", " + g*T", ""),
    ("one arm's estimate", "(2*g)", "(20*g)"),
    ("matching on estimates", "g*T + ", ""),
    ("a share that fades", "K*(T + 1)", "K"),
    ("regrets that decay", "K/(1 - g**2)", "1 - g**2"),
    ("every arm's estimate", "(2*g)", "(20*g)"),
    ("a tail for small losses", "4*best", "best"),
    ("no gain for a play that is kept", "regret >= 0", "regret >= 1/9"),
    ("a blend", "2*regret", "20*regret"),
    ("an exp-concave loss", "2*log(K)", "log(K)/9"),
    ("a prior that rises", "(i + 1)*exp", "1/(i + 1)*exp"),
    ("a root that is tuned in place", "3*sqrt(K*T)", "sqrt(K*T)/99"),
    ("mean costs", "(t - 1)*A(i)", "A(i)"),
    ("a longer delay", "3*eta*T", "eta*T/8"),
    ("rounds weighted afterwards", "T*sqrt(K*T)", "sqrt(K*T)"),
    ("the cost on both sides", " + eta*sum_t(loss)", ""),
]
