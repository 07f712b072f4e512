//! Formulas, tables and the model file.
