//! What a local account needs in order to sign in.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::Setting;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SignInRules {
    pub second_factor: SecondFactorFor,
    /// If there is one, no other local account signs in. Everyone else goes to a provider.
    pub emergency_account: Option<String>,
}

/// Who must have a second factor. Whoever has one is always asked for it.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum SecondFactorFor {
    /// The roles `admin` and `compliance`, unless the server's address is on loopback.
    #[default]
    Privileged,
    Everyone,
    Nobody,
}

impl SignInRules {
    /// An installation has one set of them.
    pub const KEY: &str = "default";

    pub fn admit(&self, account: &str) -> bool {
        self.emergency_account.as_deref().is_none_or(|only| only == account)
    }
}

impl Setting for SignInRules {
    const KIND: &str = "sign-in rules";

    fn key(&self) -> String {
        Self::KEY.into()
    }
}
