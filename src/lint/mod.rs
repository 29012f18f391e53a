//! Placement faults in a repository's instructions, one file for each lint.
