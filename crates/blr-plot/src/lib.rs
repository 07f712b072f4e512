//! Figures and the report, from plain numbers.
