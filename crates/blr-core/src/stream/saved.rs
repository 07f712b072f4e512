//! An online model to and from its saved form, from which it goes on bit for bit.

use super::memory::Memory;
use super::predictor::{Predictor, Reach};
use super::window::Window;
use super::{Online, State};
use crate::check::Scores;
use crate::error::{Error, Result, in_range};
use crate::input::Weights;
use crate::linalg::Backend;
use crate::posterior::Level;
use crate::prior::Prior;
use crate::schema::{self, saved_as};
use crate::solver::Solution;
use crate::summary::{Moments, Summary};

saved_as!(Online<B>, schema::Online);
saved_as!(Scores, schema::Scores);

impl<B: Backend> Online<B> {
    fn save(&self) -> schema::Online {
        let State { prior, memory, learned, predictor, fresh_for, scores, by_row } = &self.state;
        let memory = match memory.clone() {
            Memory::All => schema::Memory::All,
            Memory::HalfLife(half_life) => schema::Memory::HalfLife(half_life.rows),
            Memory::Window(Window { capacity, oldest, features, targets, precisions, counts }) => {
                schema::Memory::Window(schema::Window {
                    capacity,
                    oldest,
                    features,
                    targets,
                    precisions,
                    counts,
                })
            }
        };
        let state = schema::Stream {
            prior: prior.save(),
            memory,
            learned: *learned,
            predictor: predictor.as_ref().map(Predictor::save),
            fresh_for: *fresh_for,
            scores: scores.save(),
            by_row: *by_row,
        };
        schema::Online { summary: self.summary.moments.save(), state }
    }

    fn restore(schema::Online { summary, state }: schema::Online) -> Result<Self> {
        let summary = Summary::holding(B::default(), Moments::restore(summary)?);
        let memory = match state.memory {
            schema::Memory::Window(window) => {
                Memory::Window(Window::restore(window, summary.features())?)
            }
            _ if state.learned != summary.rows() => {
                return Err(Error::Inconsistent("the model and its summary count different rows"));
            }
            schema::Memory::All => Memory::All,
            schema::Memory::HalfLife(rows) => Memory::HalfLife(rows.try_into()?),
        };
        let predictor = state.predictor.map(|saved| Predictor::restore(saved, summary.features()));
        let state = State {
            prior: Prior::restore(state.prior)?,
            memory,
            learned: state.learned,
            predictor: predictor.transpose()?,
            fresh_for: state.fresh_for,
            by_row: state.by_row,
            scores: Scores::restore(state.scores)?,
        };
        let online = Self::assemble(summary, state);
        online.usable().map(|()| online)
    }
}

impl Window {
    fn restore(saved: schema::Window, width: usize) -> Result<Self> {
        let schema::Window { capacity, oldest, features, targets, precisions, counts } = saved;
        let rows = targets.len();
        let placed = if rows == capacity { oldest < rows } else { rows < capacity && oldest == 0 };
        let sound = placed
            && features.len() == rows * width
            && features.iter().chain(&targets).all(|&value| in_range(value))
            && Weights { precisions: Some(&precisions), counts: Some(&counts) }.check(rows).is_ok();
        sound.ok_or(Error::Inconsistent("the window's rows do not fit it"))?;
        Ok(Self { capacity, oldest, features, targets, precisions, counts })
    }
}

impl Predictor {
    fn save(&self) -> schema::Predictor {
        let reach =
            |Reach { means, distances, residual }| schema::Reach { means, distances, residual };
        schema::Predictor {
            solution: self.solution.save(),
            count: self.count,
            weight: self.weight,
            shrunk: self.shrunk,
            prior_share: self.prior_share,
            prior_pull: self.prior_leverage,
            cancellation: self.cancellation,
            tuned_to: self.tuned_to.clone().map(reach),
        }
    }

    fn restore(saved: schema::Predictor, features: usize) -> Result<Self> {
        let shares = [saved.prior_share, saved.prior_pull];
        (saved.count >= 0.0
            && saved.weight >= 0.0
            && shares.iter().all(|share| (0.0..=1.0).contains(share)))
        .ok_or(Error::Inconsistent("the stream's predictor is out of range"))?;
        let reach =
            |schema::Reach { means, distances, residual }| Reach { means, distances, residual };
        Ok(Self {
            solution: Solution::restore(saved.solution, features)?,
            count: saved.count,
            weight: saved.weight,
            shrunk: saved.shrunk,
            prior_share: saved.prior_share,
            prior_leverage: saved.prior_pull,
            cancellation: saved.cancellation,
            tuned_to: saved.tuned_to.map(reach),
        })
    }
}

impl Scores {
    fn save(&self) -> schema::Scores {
        let Self { count, covered, squared_error, mean_log_density, log_density_squares, .. } =
            *self;
        schema::Scores {
            level: self.level(),
            count,
            covered,
            squared_error,
            mean_log_density,
            log_density_squares,
        }
    }

    fn restore(saved: schema::Scores) -> Result<Self> {
        let schema::Scores {
            count,
            covered,
            squared_error,
            mean_log_density,
            log_density_squares,
            ..
        } = saved;
        ((0.0..=count).contains(&covered) && squared_error >= 0.0 && log_density_squares >= 0.0)
            .ok_or(Error::Inconsistent("the stream's running scores are out of range"))?;
        let level = Level::new(saved.level)?;
        Ok(Self { level, count, covered, squared_error, mean_log_density, log_density_squares })
    }
}
