//! Removes secrets from text and masks personal data, and keeps the evidence around them.
//!
//! ```
//! use whosent_redact::{Names, Redactor};
//!
//! let redactor = Redactor::default();
//! let names = Names::from_iter(["Jörg Beck"]);
//! let clean = redactor.without_secrets("DB_PASS=hunter2 ./export 'Beck, Joerg' && rm -rf /srv/data");
//! assert_eq!(redactor.masked(&clean, &[&names]), "DB_PASS=[secret removed] ./export '[name]' && rm -rf /srv/data");
//! ```
//!
//! Three things hold for every text:
//!
//! - The time is linear in the length of the text.
//! - A second pass of the same function changes nothing, so a text may be cleaned on its way and again on arrival.
//! - No built-in rule removes a shell's operator, or a word after one that could be a command.

#![warn(missing_docs)]

mod columns;
mod escapes;
mod json;
mod lazy;
mod marker;
mod names;
mod personal;
mod policy;
mod secrets;
mod shell;
mod text;
mod view;

use std::{borrow::Cow, sync::Arc};

pub use marker::REMOVED;
use names::Extent;
pub use names::{Names, Vocabulary, find_address, is_ordinary, push_plain, words_of};
use personal::Scope;
pub use policy::{RuleError, Rules};
pub use secrets::is_secret_member;
use serde_json::Value;
use view::Layers;

/// Replaces each secret that the built-in rules find with [`REMOVED`].
pub fn without_secrets(text: &str) -> Cow<'_, str> {
    marker::replace_all(text, secrets::find)
}

/// The built-in rules together with those of one policy. Cheap to clone.
#[derive(Clone, Default)]
pub struct Redactor {
    policy: Arc<policy::Compiled>,
}

impl Redactor {
    /// Checks and compiles a policy's rules.
    pub fn new(rules: &Rules) -> Result<Self, RuleError> {
        Ok(Self { policy: rules.compile()?.into() })
    }

    /// Replaces each secret with [`REMOVED`].
    pub fn without_secrets<'a>(&self, text: &'a str) -> Cow<'a, str> {
        marker::replace_all(text, |text| {
            let mut found = secrets::find(text);
            found.extend(self.policy.secrets_in(text));
            found
        })
    }

    /// Cleans every string and member name, and removes what a member with a secret's name holds.
    pub fn value_without_secrets(&self, value: Value) -> Value {
        json::clean(self, value, false)
    }

    /// Masks personal data in free text or a resource whose secrets are gone.
    pub fn masked<'a>(&self, text: &'a str, names: &[&Names]) -> Cow<'a, str> {
        self.mask(text, names, Scope::FreeText)
    }

    /// Masks personal data in the name of a tool, model, agent or source. Only unmistakable shapes, the policy's
    /// rules and `names` count, and nothing is guessed from a title or a label.
    pub fn masked_identifier<'a>(&self, text: &'a str, names: &[&Names]) -> Cow<'a, str> {
        self.mask(text, names, Scope::Identifier)
    }

    fn mask<'a>(&self, text: &'a str, names: &[&Names], scope: Scope) -> Cow<'a, str> {
        let extent = if scope == Scope::FreeText { Extent::ShortForms } else { Extent::WholeNames };
        marker::replace_all(text, |text| {
            let layers = Layers::of(text);
            // Of two findings in the same place, the earlier one gives the marker.
            let mut found = self.policy.personal_in(text);
            found.extend(personal::find(&layers, scope));
            found.extend(names::find(&layers, names, extent));
            found
        })
    }
}
