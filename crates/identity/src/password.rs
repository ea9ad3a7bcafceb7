//! Argon2id at the crate's defaults: 19 MiB and two passes.

use argon2::{Argon2, PasswordHash, PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;

use crate::{Error, internal};

pub const MIN_PASSWORD_CHARS: usize = 12;
pub(crate) const MAX_PASSWORD_CHARS: usize = 1024;

/// Bounds the memory that a flood of sign-ins can take.
static HASHING: Semaphore = Semaphore::const_new(2);

pub(crate) async fn hash(password: &str) -> Result<String, Error> {
    if !(MIN_PASSWORD_CHARS..=MAX_PASSWORD_CHARS).contains(&password.chars().count()) {
        return Err(Error::PasswordLength);
    }
    let password = password.to_owned();
    let hashed = in_turn(move || Argon2::default().hash_password(password.as_bytes())).await?;
    Ok(hashed.map_err(internal)?.to_string())
}

/// With no stored hash it does the same work, so that the time taken does not tell which names exist.
pub(crate) async fn matches(password: &str, stored: Option<&str>) -> Result<bool, Error> {
    let password = password.to_owned();
    let stored = stored.and_then(|stored| PasswordHash::new(stored).ok());
    in_turn(move || match stored {
        Some(stored) => Argon2::default().verify_password(password.as_bytes(), &stored).is_ok(),
        None => {
            let _ = std::hint::black_box(Argon2::default().hash_password(password.as_bytes()));
            false
        }
    })
    .await
}

async fn in_turn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
    let turn = HASHING.acquire().await.map_err(internal)?;
    // The turn goes with the work, which runs on even if the caller hangs up.
    tokio::task::spawn_blocking(move || (work(), turn).0).await.map_err(internal)
}
