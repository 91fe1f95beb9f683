//! The threads that scripts run on. Only so many are alive at once, since one that runs away cannot be killed.

use std::sync::{Condvar, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::Error;

pub(super) static THREADS: Threads = Threads::new(16, Duration::from_secs(10));

pub(super) struct Threads {
    free: Mutex<usize>,
    freed: Condvar,
    /// How long a script waits for its turn.
    patience: Duration,
}

struct Place(&'static Threads);

impl Drop for Place {
    fn drop(&mut self) {
        *self.0.free.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        self.0.freed.notify_one();
    }
}

impl Threads {
    const fn new(most: usize, patience: Duration) -> Self {
        Self { free: Mutex::new(most), freed: Condvar::new(), patience }
    }

    fn take_place(&'static self) -> Option<Place> {
        let free = self.free.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.freed.wait_timeout_while(free, self.patience, |free| *free == 0);
        let (mut free, _) = waited.unwrap_or_else(PoisonError::into_inner);
        *free = free.checked_sub(1)?;
        Some(Place(self))
    }

    pub(super) fn spawn<T: Send + 'static>(
        &'static self,
        stack: usize,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<JoinHandle<T>, Error> {
        let busy = || Error::new("scripts_busy", "há scripts demais em execução; tente de novo");
        let place = self.take_place().ok_or_else(busy)?;
        let work = move || {
            let _held = place;
            work()
        };
        std::thread::Builder::new().name("script".into()).stack_size(stack).spawn(work).map_err(|_| busy())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_free_only_once_its_thread_ends() {
        static ONE: Threads = Threads::new(1, Duration::ZERO);
        let (release, released) = std::sync::mpsc::channel::<()>();
        let first = ONE.spawn(1 << 16, move || released.recv().is_err());
        assert_eq!(ONE.spawn(1 << 16, || ()).err().map(|error| error.code), Some("scripts_busy"));
        drop(release);
        assert!(first.is_ok_and(|thread| thread.join().is_ok()));
        assert!(ONE.spawn(1 << 16, || ()).is_ok());
    }
}
