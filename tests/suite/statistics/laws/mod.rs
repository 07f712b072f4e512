//! What holds for any rows.

mod basis;
mod coverage;
mod draws;
mod evidence;
mod invariance;
mod leave_one_out;
mod refusals;
mod student;
mod textbook;
mod worked;
