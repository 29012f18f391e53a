//! The usage limit that a transcript ends at.
