//! Keeps each message until it has been sent, and tries again when that fails. Any server may send any of them.

use chrono::TimeDelta;
use serde::{Serialize, de::DeserializeOwned};
use whosent_evidence::Hash;
use whosent_store::{self as store, Transaction};

use crate::{Error, Ledger};

/// The waits between attempts, in seconds: about a day in all.
const RETRIES: [i64; 8] = [30, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 12 * 3600];
const MESSAGES_PER_TURN: u64 = 32;
const FAILURES_SHOWN_FOR: TimeDelta = TimeDelta::days(7);
const MAX_FAILURES: u64 = 1000;

/// What makes a message the same as another. No second one is taken for `lasts`.
#[derive(Clone, Copy)]
pub struct Once {
    id: Hash,
    lasts: TimeDelta,
}

/// One try at sending a message. It comes up again later, unless the try is [settled](settle).
pub struct Attempt<T> {
    pub id: Hash,
    /// `None` if it was altered in the database.
    pub message: Option<T>,
    pub is_last: bool,
}

pub struct Failure<T> {
    pub message: T,
    pub problem: String,
    pub is_given_up: bool,
}

impl Once {
    pub fn new(ledger: &Ledger, pieces: &[&str], lasts: TimeDelta) -> Self {
        Self { id: ledger.keys().identify(&[&["message"], pieces].concat()), lasts }
    }

    pub async fn is_spent(self, ledger: &Ledger) -> Result<bool, Error> {
        Ok(store::outbox::has(&mut ledger.connection().await?, self.id).await?)
    }

    /// Without a message of its own. Returns false if it was spent already.
    pub async fn spend(self, ledger: &Ledger, transaction: &mut Transaction) -> Result<bool, Error> {
        Ok(store::outbox::insert(transaction, self.id, None, ledger.now().plus(self.lasts)).await?)
    }
}

pub async fn add(
    ledger: &Ledger,
    transaction: &mut Transaction,
    once: Once,
    message: &(impl Serialize + Sync),
) -> Result<(), Error> {
    let sealed = ledger.keys().seal(message, once.id)?;
    store::outbox::delete_expired(transaction, ledger.now()).await?;
    store::outbox::delete_given_up(transaction, once.id).await?;
    store::outbox::insert(transaction, once.id, Some((sealed, ledger.now())), ledger.now().plus(once.lasts)).await?;
    Ok(())
}

pub async fn take_due<T: DeserializeOwned>(ledger: &Ledger) -> Result<Vec<Attempt<T>>, Error> {
    let due = store::outbox::due(&mut ledger.connection().await?, ledger.now(), MESSAGES_PER_TURN).await?;
    let mut attempts = Vec::new();
    for waiting in due {
        let wait = RETRIES.get(waiting.attempts as usize);
        let next = ledger.now().plus(TimeDelta::seconds(wait.copied().unwrap_or(RETRIES[0])));
        let mut transaction = ledger.transaction().await?;
        if store::outbox::attempt(&mut transaction, &waiting, next).await? {
            let message = ledger.keys().unseal(&waiting.sealed, waiting.id);
            attempts.push(Attempt { id: waiting.id, message, is_last: wait.is_none() });
        }
        transaction.commit().await?;
    }
    Ok(attempts)
}

/// `problem` is why it failed, if it did.
pub async fn settle<T>(ledger: &Ledger, attempt: &Attempt<T>, problem: Option<&str>) -> Result<(), Error> {
    let mut transaction = ledger.transaction().await?;
    match problem {
        None => store::outbox::note_sent(&mut transaction, attempt.id).await?,
        Some(problem) => store::outbox::note_problem(&mut transaction, attempt.id, problem).await?,
    }
    if problem.is_some() && attempt.is_last {
        store::outbox::give_up(&mut transaction, attempt.id, ledger.now().plus(FAILURES_SHOWN_FOR)).await?;
    }
    Ok(transaction.commit().await?)
}

/// The messages whose last attempt failed.
pub async fn failures<T: DeserializeOwned>(ledger: &Ledger) -> Result<Vec<Failure<T>>, Error> {
    let failure = |store::outbox::Failed { id, sealed, problem, is_given_up }| {
        Some(Failure { message: ledger.keys().unseal(&sealed, id)?, problem, is_given_up })
    };
    Ok(store::outbox::failed(&mut ledger.connection().await?, MAX_FAILURES)
        .await?
        .into_iter()
        .filter_map(failure)
        .collect())
}
