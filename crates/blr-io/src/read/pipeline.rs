//! A parallel map with an ordered consumer and a bounded number of parts in flight.

use std::{
    collections::VecDeque,
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    time::Duration,
};

use super::{batch::Batch, error::ReadError, source::Part};

/// Below this many bytes in all, starting the thread pool costs more than it saves.
pub(super) const SMALL_BYTES: usize = 256 << 10;

/// What a part gave: the map's result if it had good rows, and then the error of its bad row.
type Outcome<T, E> = (Option<Result<T, E>>, Option<ReadError>);

/// Fetches and consumes on the calling thread, and converts and maps on the current rayon pool.
pub(super) fn run<'a, T: Send, E: Send + From<ReadError>>(
    parts: impl Iterator<Item = Result<Part<'a>, ReadError>>,
    map: impl Fn(Batch) -> Result<T, E> + Sync,
    mut consume: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let work = |part: Part<'a>| -> Outcome<T, E> {
        let (batch, error) = (part.convert)();
        ((batch.rows() > 0).then(|| map(batch)), error)
    };
    let mut deliver = |(result, error): Outcome<T, E>| {
        result.map_or(Ok(()), |result| consume(result?))?;
        error.map_or(Ok(()), |error| Err(E::from(error)))
    };

    let mut parts = parts.peekable();
    let mut bytes = 0;
    while let Some(part) = parts.next_if(|part| {
        bytes += part.as_ref().map_or(0, |part| part.bytes);
        bytes < SMALL_BYTES || rayon::current_num_threads() == 1
    }) {
        deliver(work(part?))?;
    }
    if parts.peek().is_none() {
        return Ok(());
    }

    let most_in_flight = 2 * rayon::current_num_threads() + 1;
    rayon::in_place_scope(|scope| {
        let mut in_flight = VecDeque::new();
        for part in parts {
            let (sender, receiver) = mpsc::sync_channel(1);
            in_flight.push_back(receiver);
            // Sending fails only when an earlier error has ended the read.
            match part {
                Ok(part) => {
                    let work = &work;
                    scope.spawn(move |_| drop(sender.send(work(part))));
                }
                Err(error) => {
                    drop(sender.send((None, Some(error))));
                    break;
                }
            }
            if in_flight.len() == most_in_flight {
                let Some(outcome) = in_flight.pop_front().and_then(wait) else { return Ok(()) };
                deliver(outcome)?;
            }
        }
        in_flight.into_iter().map_while(wait).try_for_each(&mut deliver)
    })
}

/// Returns a job's result, or `None` if it panicked, which the scope then passes on.
fn wait<T>(receiver: Receiver<T>) -> Option<T> {
    // A caller that is itself one of the pool's threads must work while it waits.
    while let Some(yielded) = {
        if let Ok(result) = receiver.try_recv() {
            return Some(result);
        }
        rayon::yield_now()
    } {
        if yielded == rayon::Yield::Idle {
            match receiver.recv_timeout(Duration::from_millis(1)) {
                Err(RecvTimeoutError::Timeout) => {}
                result => return result.ok(),
            }
        }
    }
    receiver.recv().ok()
}
