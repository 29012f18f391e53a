//! A repository alone, as it is on disk or at a git revision.
