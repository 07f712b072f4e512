//! A stream's output, formatted and written on a thread of its own.

use std::{
    io::{self, Write},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::Duration,
};

use blr::Level;
use blr_table::{Answer, Error, Result, write::CsvWriter};

/// What a stream writes for each row. The last two are running figures.
const STREAM_COLUMNS: [&str; 7] = ["actual", "mean", "sd", "lower", "upper", "coverage", "mse"];

/// The learning thread's end of the output.
pub(super) struct Answers {
    sender: Sender<Vec<Answer>>,
    receipts: Receiver<io::Result<()>>,
    unwritten: usize,
}

impl Answers {
    pub(super) fn start(mut out: impl Write + Send + 'static, mut level: Level) -> Result<Self> {
        let (sender, batches) = mpsc::channel::<Vec<Answer>>();
        let (acknowledge, receipts) = mpsc::channel();
        let write = move || {
            let mut csv = CsvWriter::new();
            csv.header(STREAM_COLUMNS);
            for answers in batches {
                answers.iter().for_each(|answer| write_row(answer, &mut csv, &mut level));
                let written = out.write_all(csv.as_bytes()).and_then(|()| out.flush());
                csv.clear();
                let failed = written.is_err();
                if acknowledge.send(written).is_err() || failed {
                    break;
                }
            }
        };
        // It is never joined: a reader that has stalled must not keep a stream from stopping.
        thread::Builder::new().spawn(write).map_err(Error::Output)?;
        let mut answers = Self { sender, receipts, unwritten: 0 };
        answers.send(Vec::new());
        Ok(answers)
    }

    pub(super) fn send(&mut self, answers: Vec<Answer>) {
        // If the writer has ended, its last receipt says why.
        self.unwritten += usize::from(self.sender.send(answers).is_ok());
    }

    /// Waits until at most `most` batches are unwritten, or until the writer has made no progress
    /// for a while and `give_up` says so.
    pub(super) fn wait(&mut self, most: usize, give_up: impl Fn() -> bool) -> Result<()> {
        loop {
            let is_behind = self.unwritten > most;
            let patience = if is_behind { Duration::from_millis(500) } else { Duration::ZERO };
            match self.receipts.recv_timeout(patience) {
                Ok(receipt) => {
                    self.unwritten -= 1;
                    receipt.map_err(Error::Output)?;
                }
                Err(RecvTimeoutError::Timeout) if is_behind && !give_up() => {}
                Err(_) => return Ok(()),
            }
        }
    }
}

fn write_row(answer: &Answer, csv: &mut CsvWriter, level: &mut Level) {
    let [mean, sd, lower, upper] = answer.prediction.map_or([f64::NAN; 4], |prediction| {
        let observation = prediction.observation();
        let interval = level.interval(&observation);
        [observation.mean(), observation.sd(), interval.lower, interval.upper]
    });
    csv.numbers([answer.actual, mean, sd, lower, upper, answer.coverage, answer.mse]).end_row();
}
