//! All SQL, behind typed operations. Each module is named after its table.
//!
//! The store holds no key and decides nothing: it takes and returns bytes that others have signed or encrypted, and
//! nothing that it returns has been verified. An operation that writes takes a [`Transaction`], and one that only reads
//! takes any [`Connection`].

pub mod access_changes;
pub mod accounts;
pub mod affected;
pub mod aliases;
pub mod anchors;
pub mod candidates;
pub mod cases;
pub mod confirmations;
pub mod credentials;
pub mod directives;
pub mod event_index;
pub mod installation;
pub mod jobs;
pub mod kept_reports;
pub mod logs;
pub mod lookups;
pub mod macs;
pub mod masked_sessions;
pub mod names;
pub mod notices;
pub mod opened_texts;
pub mod openings;
pub mod outbox;
pub mod pending_spans;
pub mod preferences;
pub mod protections;
pub mod records;
pub mod roles;
pub mod search;
pub mod search_index;
pub mod settings;
pub mod sign_in_attempts;
pub mod sources;
pub mod tallies;
pub mod tickets;
pub mod unread;
pub mod word_filters;

mod connection;
mod copy;
mod database;
mod engine;
mod error;
mod ids;
mod own_thread;
mod row;
mod statement;

pub use connection::{Connection, Transaction};
pub use copy::copy_tables;
pub use database::{Database, Lane, make_way};
pub use engine::{
    Engine,
    sqlite::{SQLITE_FILE, sqlite_file_of},
};
pub use error::Error;
pub use ids::{AccountId, LogId};
pub use logs::{Head, system_of};
