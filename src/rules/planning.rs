//! Prices, caches, usage limits and checkpoints. `rules/planning.yaml` explains each field.
