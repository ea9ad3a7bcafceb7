//! Finds personal data: by its shape, by the label before it, or by a title.

mod checksums;
mod emails;
mod fields;

mod homes;
mod ids;
mod labelled;
mod mailboxes;
mod network;
mod numbers;
mod payment;
mod people;
mod phones;
mod streets;
mod tables;
mod titles;

use crate::{marker::Finding, names::is_given_name, view::Layers};

/// What kind of text is searched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    FreeText,
    /// The name of a tool, model, agent or source, in which nothing is guessed.
    Identifier,
}

pub(crate) fn find(layers: &Layers<'_>, scope: Scope) -> Vec<Finding> {
    let mut found = layers.find_decoded(|text| {
        let mut found = emails::find(text);
        found.extend(numbers::find(text, scope));
        found.extend(homes::unix(text));
        if scope == Scope::FreeText {
            found.extend(fields::find(text));
            found.extend(tables::find(text));
            found.extend(titles::find(text));
            found.extend(mailboxes::find(text));
            found.extend(streets::find(text));
        }
        found
    });
    found.extend(layers.find_undecoded(homes::windows));
    found
}
