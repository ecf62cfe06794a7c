"""Where River leaves its rules. A docstring names the adapters that a function is about."""

from river import bandit, dummy, ensemble, optim, stats


def shows_overflow():
    """Exp3"""
    policy = bandit.Exp3(gamma=0.1, seed=0)
    try:
        for _ in range(20_000):
            policy.update(policy.pull([0, 1]), 1.0)
    except ValueError as error:
        return "finite" in str(error)
    return False


def shows_a_lost_model():
    """EWARegressor"""

    class Constant(dummy.StatisticRegressor):
        def predict_one(self, x):
            return x[self.statistic.name]

    models = [Constant(stats.Mean()), Constant(stats.Sum())]
    model = ensemble.EWARegressor(models, loss=optim.losses.Absolute(), learning_rate=1)
    for first, second in [(1, 0)] * 800 + [(0, 1)] * 1600:
        model.learn_one({"mean": first, "sum": second}, 0)
    return model.weights[0] == 0  # though the first model now leads by 800
