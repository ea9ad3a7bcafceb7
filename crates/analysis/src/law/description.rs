//! The free text of a declaration, which is its record's `summary`.

use serde::{Deserialize, Serialize};

const LABELS: [&str; 5] = ["Purpose: ", "Overseen by: ", "Legal entity: ", "Provider: ", "Version: "];

/// Each is one line. All are `None` once the text is erased.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub purpose: Option<String>,
    pub overseer: Option<String>,
    /// The organisation that declares.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entity: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
}

impl Description {
    pub fn new(purpose: &str, overseer: &str) -> Self {
        Self { purpose: Some(purpose.into()), overseer: Some(overseer.into()), ..Self::default() }
    }

    pub fn from_summary(summary: &str) -> Self {
        let line = |label: &str| summary.split('\n').find_map(|line| line.strip_prefix(label)).map(Into::into);
        let [purpose, overseer, entity, provider, version] = LABELS.map(line);
        // Version 1 of the figures has both or neither.
        let (purpose, overseer) = purpose.zip(overseer).unzip();
        Self { purpose, overseer, entity, provider, version }
    }

    pub fn summary(&self) -> String {
        let values = [&self.purpose, &self.overseer, &self.entity, &self.provider, &self.version];
        let lines = LABELS.iter().zip(values).filter_map(|(label, value)| Some(format!("{label}{}", value.as_ref()?)));
        lines.collect::<Vec<_>>().join("\n")
    }
}
