//! End-to-end tests of the `blr` binary.
