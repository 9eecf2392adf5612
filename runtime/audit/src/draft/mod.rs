//! Turns prose into rules, and keeps only those that compile and pass their examples.
