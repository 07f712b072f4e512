//! An online model as saved state, from which it goes on bit for bit.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Memory, Online, State};
use crate::error::{Error, Result};
use crate::linalg::Backend;
use crate::summary::Summary;

#[derive(Serialize, Deserialize)]
struct Saved<S, T> {
    summary: S,
    state: T,
}

impl<B> Serialize for Online<B> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Saved { summary: &self.summary, state: &self.state }.serialize(serializer)
    }
}

impl<'de, B: Backend> Deserialize<'de> for Online<B> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Saved { summary, state } = Saved::deserialize(deserializer)?;
        restore(summary, state).map_err(serde::de::Error::custom)
    }
}

fn restore<B: Backend>(summary: Summary<B>, state: State) -> Result<Online<B>> {
    match &state.memory {
        Memory::Window(window) => window.check(summary.features())?,
        _ if state.learned != summary.rows() => {
            return Err(Error::Inconsistent("the model and its summary count different rows"));
        }
        _ => {}
    }
    if !state.predictor.as_ref().is_none_or(|predictor| predictor.is_sound(summary.features())) {
        return Err(Error::Inconsistent("the stream's predictor does not fit its summary"));
    }
    if !state.scores.is_sound() {
        return Err(Error::Inconsistent("the stream's running scores are out of range"));
    }
    let online = Online::assemble(summary, state);
    online.usable().map(|()| online)
}
