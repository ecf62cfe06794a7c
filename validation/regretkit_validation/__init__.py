"""Other people's code and logs, judged against a rule."""
