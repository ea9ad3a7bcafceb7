//! The tree of agents, and what one of them was told and did.

use serde::{Deserialize, Serialize};
use whosent_evidence::Person;

use super::timeline::Entry;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Node {
    pub node: usize,
    pub name: String,
    pub depth: usize,
    /// The start of the first thing that it was told.
    pub task: Option<String>,
    pub calls: u64,
    pub unauthorised: u64,
    /// Of what it was told.
    pub unreadable: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct AgentDetails {
    pub node: usize,
    pub chain: Vec<String>,
    pub parent: Option<usize>,
    pub person: Option<Person>,
    pub told: Vec<Entry>,
    pub more_told: u64,
    pub calls: Vec<(String, u64)>,
    pub retries: u64,
    pub answer: Option<Entry>,
    pub first_unauthorised: Option<Entry>,
    pub has_directive: bool,
}
