//! Reads Claude Code and Codex transcripts as events.
//!
//! A sub-agent's lines say little about who started it, and a call's outcome comes lines or files later. So a [`Plan`]
//! first surveys every file for those links, then reads each again, parents first, and yields linked events.

mod claude_code;
mod codex;
mod describe;
mod file;
mod inherit;
mod item;
mod lines;
mod link;
mod plan;
mod survey;

pub use file::Format;
pub use lines::Damage;
pub use plan::{Error, FileReport, Plan, Skipped};
