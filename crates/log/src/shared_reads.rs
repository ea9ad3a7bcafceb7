//! Lets requests that ask the same at once share one read of the database, as they share one commit.
//!
//! A request shares only a read that begins after it asked. So it sees all that it would have seen by itself, and a
//! revocation holds at once on every server, with no cache to keep current.

use std::{
    collections::HashMap,
    hash::Hash,
    panic::AssertUnwindSafe,
    sync::{Arc, Mutex},
};

use futures::FutureExt;
use tokio::sync::oneshot;

use crate::{Error, locked};

type Askers<V> = Vec<oneshot::Sender<Result<V, Error>>>;

/// A key has an entry for exactly as long as a task is reading for it.
pub(crate) struct SharedReads<K, V>(Arc<Mutex<HashMap<K, Askers<V>>>>);

impl<K, V> Default for SharedReads<K, V> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<K: Clone + Eq + Hash + Send + 'static, V: Clone + Send + 'static> SharedReads<K, V> {
    /// `read` must depend on nothing but the key, since it may answer others too.
    pub async fn ask<Read>(&self, key: K, read: impl Fn() -> Read + Send + 'static) -> Result<V, Error>
    where
        Read: Future<Output = Result<V, Error>> + Send + 'static,
    {
        let (answer, answered) = oneshot::channel();
        let start_reading = |key: &K| {
            // In a task of its own, so that a caller who hangs up leaves the others their answer.
            tokio::spawn(Self(Arc::clone(&self.0)).answer_until_idle(key.clone(), read));
            Vec::new()
        };
        locked(&self.0).entry(key).or_insert_with_key(start_reading).push(answer);
        answered.await.map_err(Error::internal)?
    }

    async fn answer_until_idle<Read: Future<Output = Result<V, Error>>>(self, key: K, read: impl Fn() -> Read) {
        // Requests come in bursts, one after each commit. The others of this one get to ask first.
        tokio::task::yield_now().await;
        while let Some(askers) = self.take_askers(&key) {
            // If a panic ended this task, every later request for the key would wait for ever.
            let panicked = |_| Err(Error::internal("a read panicked"));
            let answer = AssertUnwindSafe(read()).catch_unwind().await.unwrap_or_else(panicked);
            askers.into_iter().for_each(|asker| drop(asker.send(answer.clone())));
        }
    }

    fn take_askers(&self, key: &K) -> Option<Askers<V>> {
        let mut all = locked(&self.0);
        let askers = std::mem::take(all.get_mut(key)?);
        if askers.is_empty() {
            all.remove(key);
            return None;
        }
        Some(askers)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

    use futures::future::join_all;
    use tokio::sync::Semaphore;

    use super::*;

    #[tokio::test]
    async fn those_who_ask_while_a_read_runs_share_the_next_and_never_that_one() {
        static BEGUN: AtomicU32 = AtomicU32::new(0);
        static MAY_END: Semaphore = Semaphore::const_new(0);
        let reads = SharedReads::default();
        let read = || async {
            let number = BEGUN.fetch_add(1, SeqCst) + 1;
            MAY_END.acquire().await.unwrap().forget();
            Ok(number)
        };
        let ask = async || reads.ask("key", read).await.unwrap();
        let late = async {
            while BEGUN.load(SeqCst) == 0 {
                tokio::task::yield_now().await;
            }
            tokio::join!(biased; join_all([ask(), ask()]), async { MAY_END.add_permits(2) }).0
        };
        assert_eq!(tokio::join!(join_all([ask(), ask()]), late), (vec![1, 1], vec![2, 2]));
        assert!(locked(&reads.0).is_empty());
    }

    #[tokio::test]
    async fn a_read_that_panics_fails_its_askers_and_no_later_one() {
        let reads = SharedReads::<&str, u32>::default();
        assert!(reads.ask("key", || async { panic!("on purpose") }).await.is_err());
        assert_eq!(reads.ask("key", || async { Ok(7) }).await.unwrap(), 7);
    }
}
