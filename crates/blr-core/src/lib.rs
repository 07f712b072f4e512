//! The statistics of Bayesian linear regression, over linear-algebra traits.
