"""The methods. Each is a short composition of the engine: `fit` gives a model to score from."""
