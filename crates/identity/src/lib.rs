//! Proves who someone is. What they may then do is the ledger's to decide.

mod password;
mod sign_in;

pub use password::MIN_PASSWORD_CHARS;
pub use sign_in::{accept_invitation, change_password, sign_in};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the name or the password is wrong")]
    WrongPassword,
    #[error("too many attempts have failed; try again in {} minutes", sign_in::WINDOW.num_minutes())]
    Throttled,
    #[error("a password has {MIN_PASSWORD_CHARS} to {} characters", password::MAX_PASSWORD_CHARS)]
    PasswordLength,
    #[error(transparent)]
    Ledger(#[from] whosent_ledger::Error),
}
