//! Group commit: one thread takes every waiting change into one transaction, and answers them all after its fsync.

use std::sync::mpsc;
use std::thread::JoinHandle;

use esteira_core::{Error, Result};
use rusqlite::Connection;
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use super::failed;
use super::writes::{self, Change};

const LARGEST_GROUP: usize = 1_024;

struct Request {
    change: Change,
    answer: oneshot::Sender<Result<i64>>,
    runtime: Handle,
}

pub struct Writer {
    requests: Option<mpsc::Sender<Request>>,
    thread: Option<JoinHandle<()>>,
}

impl Writer {
    pub fn start(connection: Connection) -> std::io::Result<Self> {
        let (requests, waiting) = mpsc::channel();
        let thread =
            std::thread::Builder::new().name("sqlite-writer".into()).spawn(move || run(connection, &waiting))?;
        Ok(Self { requests: Some(requests), thread: Some(thread) })
    }

    pub async fn send(&self, change: Change) -> Result<i64> {
        let (answer, answered) = oneshot::channel();
        if let Some(requests) = &self.requests {
            // A request that is not taken is dropped, which ends the wait below.
            let _ = requests.send(Request { change, answer, runtime: Handle::current() });
        }
        answered.await.map_err(|_| Error::unavailable("the SQLite writer has stopped"))?
    }
}

/// Waits for the last group, so that the file is closed and checkpointed.
impl Drop for Writer {
    fn drop(&mut self) {
        self.requests = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

fn run(mut connection: Connection, waiting: &mpsc::Receiver<Request>) {
    while let Ok(first) = waiting.recv() {
        let group: Vec<_> = std::iter::once(first).chain(waiting.try_iter()).take(LARGEST_GROUP).collect();
        let outcome = writes::apply(&mut connection, group.iter().map(|request| &request.change)).map_err(failed);
        answer(group, outcome);
    }
}

/// One task answers the whole group, since waking each caller from this thread would cost a system call apiece.
fn answer(group: Vec<Request>, outcome: Result<Vec<Option<i64>>>) {
    let Some(runtime) = group.first().map(|request| request.runtime.clone()) else { return };
    runtime.spawn(async move {
        for (at, request) in group.into_iter().enumerate() {
            let answer = outcome.as_ref().map_err(Clone::clone).and_then(|all| all[at].ok_or_else(Error::contended));
            let _ = request.answer.send(answer);
        }
    });
}
