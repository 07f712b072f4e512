//! A stream's output, formatted and written on a thread of its own.

use std::{
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::Duration,
};

use blr::Level;
use blr_table::{Answers, Error, Result, Results, write::Columns};

enum Order {
    Write(Answers),
    /// Finish the output, or abandon it.
    End {
        finishes: bool,
    },
}

/// The learning thread's end of the output.
pub(super) struct Writer {
    orders: Sender<Order>,
    receipts: Receiver<Result<()>>,
    unwritten: usize,
    is_deferred: bool,
}

impl Writer {
    pub(super) fn start(
        columns: Columns,
        mut results: Results<'static>,
        mut level: Level,
    ) -> Result<Self> {
        let ((orders, queue), (acknowledge, receipts)) = (mpsc::channel(), mpsc::channel());
        let (last, is_deferred) = (acknowledge.clone(), results.is_deferred());
        let write = move || {
            loop {
                match queue.recv() {
                    Ok(Order::Write(answers)) => {
                        results.write(answers.encode(&columns, &mut level))?;
                        results.flush()?;
                    }
                    Ok(Order::End { finishes: true }) => return results.finish(),
                    _ => return Ok(()),
                }
                _ = acknowledge.send(Ok(()));
            }
        };
        // It is never joined: a reader that has stalled must not keep a stream from stopping.
        thread::Builder::new().spawn(move || _ = last.send(write())).map_err(Error::Output)?;
        let mut writer = Self { orders, receipts, unwritten: 0, is_deferred };
        writer.send(Answers::default());
        Ok(writer)
    }

    pub(super) fn send(&mut self, answers: Answers) {
        self.order(Order::Write(answers));
    }

    fn order(&mut self, order: Order) {
        // If the thread has ended, its last receipt says why.
        _ = self.orders.send(order);
        self.unwritten += 1;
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
                    receipt?;
                }
                Err(RecvTimeoutError::Timeout) if is_behind && !give_up() => {}
                Err(_) => return Ok(()),
            }
        }
    }

    /// Puts a file of answers in its place if the stream `finishes` it, and otherwise removes it.
    pub(super) fn end(&mut self, finishes: bool, give_up: impl Fn() -> bool) -> Result<()> {
        self.order(Order::End { finishes });
        let may_stall = !self.is_deferred;
        self.wait(0, || may_stall && give_up())
    }
}
