//! Makes the uses of one secret wait for each other.

use tokio::sync::Mutex;
use whosent_evidence::Hash;

/// Uses of one refresh token take turns, so that only the first has a token issued and recorded.
#[derive(Default)]
pub(crate) struct Turns([Mutex<()>; 32]);

impl Turns {
    pub fn of(&self, secret: &str) -> &Mutex<()> {
        &self.0[usize::from(Hash::of(&[secret.as_bytes()]).0[0]) % self.0.len()]
    }
}
