//! The linear-algebra traits of blr on faer.
