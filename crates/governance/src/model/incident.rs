//! An incident file: what a responder has pinned and assessed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use whosent_analysis::law::{Assessment, Duty};
use whosent_evidence::{Kind, Timestamp};
use whosent_log::Case;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Incident {
    pub title: String,
    pub by: String,
    pub opened: Timestamp,
    /// When its notes, pins or assessment last changed.
    pub(crate) changed: Timestamp,
    pub assessment: Option<Assessment>,
    /// When each report was sent, on the responder's word.
    pub reported: BTreeMap<Duty, Timestamp>,
    pub pins: Vec<Pin>,
    pub holds: Vec<u64>,
    pub closed: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pin {
    Record(u64),
    Session(String),
    Note { time: Timestamp, by: String, text: String },
}

impl Case for Incident {
    const KIND: Kind = Kind::IncidentFile;
}
