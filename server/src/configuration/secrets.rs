//! The file names each secret by a variable or a file, and never holds one.

use std::{
    cell::Cell,
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use whosent_evidence::Hash;

use crate::commands::{read_text, warn};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(super) enum SecretName {
    Variable(String),
    File(String),
}

/// Where the secrets that one file names are, and the files that it refers to.
pub enum Secrets {
    /// In this process's variables and files. A relative path starts at that folder.
    Local(PathBuf),
    /// By their names in the file. A caller of the API must not reach the server's own.
    Given { values: BTreeMap<String, String>, secrets_read: Cell<usize> },
}

impl SecretName {
    /// For an export. Two places never share a variable, or one's secret would be sent to the other.
    pub fn for_place(pieces: &[&str]) -> Self {
        let is_word =
            |word: &str| !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'));
        let is_plain = pieces.iter().all(|piece| piece.split('-').all(is_word));
        let name = pieces.join("__").to_uppercase().replace(['-', '.'], "_");
        let mark = format!("___{:.8}", Hash::of(&[pieces.join("/").as_bytes()]).to_string().to_uppercase());
        Self::Variable(format!("WHOSENT_SECRET_{name}{}", if is_plain { "" } else { &mark }))
    }
}

impl Secrets {
    pub fn beside(file: &Path) -> Self {
        Self::Local(file.parent().unwrap_or(file).into())
    }

    pub fn given(values: BTreeMap<String, String>) -> Self {
        Self::Given { values, secrets_read: Cell::default() }
    }

    /// Also returns whether the work took a secret from a caller of the API.
    pub(super) fn watch<T>(&self, work: impl FnOnce() -> T) -> (T, bool) {
        let Self::Given { secrets_read, .. } = self else { return (work(), false) };
        let before = secrets_read.get();
        (work(), secrets_read.get() > before)
    }

    /// `stored` is the secret that is there now, if it would still go to the same place. It stays if the variable is not
    /// set, so that an exported file applies to its own installation.
    pub(super) fn read(&self, name: &SecretName, stored: Option<&str>) -> Result<String> {
        if let Self::Given { values, secrets_read } = self {
            secrets_read.update(|count| count + usize::from(values.contains_key(&String::from(name.clone()))));
        }
        let variable = match name {
            SecretName::File(path) => return self.file(path),
            SecretName::Variable(variable) => variable,
        };
        let value = match self {
            Self::Local(_) => std::env::var(variable).ok(),
            Self::Given { values, .. } => values.get(&format!("env:{variable}")).cloned(),
        };
        if let Some(value) = value.filter(|value| !value.trim().is_empty()) {
            return Ok(value.trim().into());
        }
        let stored = stored.with_context(|| format!("the variable {variable} is not set"))?;
        if let Self::Local(_) = self {
            warn(format!("{variable} is not set, so the secret that is stored stays"));
        }
        Ok(stored.into())
    }

    pub(super) fn read_if_named(&self, name: Option<&SecretName>, stored: Option<&str>) -> Result<Option<String>> {
        name.map(|name| self.read(name, stored)).transpose()
    }

    /// For what is long and no secret, such as a certificate: the text itself, or `file:PATH`.
    pub(super) fn text(&self, given: Option<&String>) -> Result<Option<String>> {
        let read = |given: &String| match given.strip_prefix("file:") {
            Some(path) => self.file(path),
            None => Ok(given.trim().replace("\r\n", "\n")),
        };
        given.map(read).transpose()
    }

    fn file(&self, path: &str) -> Result<String> {
        match self {
            Self::Local(folder) => read_text(&folder.join(path)),
            Self::Given { values, .. } => {
                let text =
                    values.get(&format!("file:{path}")).with_context(|| format!("values has no \"file:{path}\""))?;
                Ok(text.trim().replace("\r\n", "\n"))
            }
        }
    }
}

impl TryFrom<String> for SecretName {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, &'static str> {
        match text.split_once(':') {
            Some(("env", variable)) if !variable.is_empty() => Ok(Self::Variable(variable.into())),
            Some(("file", path)) if !path.is_empty() => Ok(Self::File(path.into())),
            _ => Err("this is a secret, so name where it is: \"env:VARIABLE\" or \"file:PATH\""),
        }
    }
}

impl From<SecretName> for String {
    fn from(name: SecretName) -> Self {
        match name {
            SecretName::Variable(variable) => format!("env:{variable}"),
            SecretName::File(path) => format!("file:{path}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn names_that_differ_get_variables_that_differ() {
        let places: [&[&str]; 8] =
            [&["a-b"], &["a_b"], &["a.b"], &["A-b"], &["a--b"], &["a", "b"], &["a-", "b"], &["a", "-b"]];
        let variables = BTreeSet::from_iter(places.map(|place| String::from(SecretName::for_place(place))));
        assert_eq!(variables.len(), places.len());
        assert!(variables.contains("env:WHOSENT_SECRET_A_B") && variables.contains("env:WHOSENT_SECRET_A__B"));
    }
}
