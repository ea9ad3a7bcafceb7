//! Reads what agents leave behind as events: transcripts, API exchanges, traces, hooks and Crumb ledgers.
//!
//! A sub-agent's lines say little about who started it, and a call's outcome comes lines or files later. So a [`Plan`]
//! first surveys every file for those links, then reads each again, parents first, and yields linked events.

mod api;
mod authorship;
mod claude_code;
mod codex;
mod copied;
mod copilot_cli;
mod counts;
pub mod crumb;
mod describe;
mod file;
mod format;
mod gemini_cli;
pub mod handover;
pub mod hook;
mod inherit;
mod input;
pub mod inspect;
mod item;
mod json;
mod lines;
mod link;
mod naming;
mod opencode;
pub mod otlp;
mod partial;
mod plan;
mod read_ahead;
mod report;
pub mod secrets;
mod survey;

pub use counts::Counts;
pub use format::Format;
pub use lines::Damage;
pub use plan::{Error, Options, Plan};
pub use report::{FileReport, Report, Skipped, Unread};
