//! What a transcript records of checkpoints, pull requests and forks.
