//! The server functions, and the types that cross the wire. Each module serves the page or component of its name.
//!
//! A server function only translates: it reads the form's fields, calls the service or the ledger, and returns what
//! the page shows. Nothing here draws.

pub mod access;
pub mod account;
pub mod admin;
pub mod affected;
pub mod aliases;
pub mod approvals;
pub mod candidates;
pub mod connect;
pub mod consent;
pub mod erasure;
pub mod expiry;
pub mod export;
pub mod findings;
pub mod free_text;
pub mod holds;
pub mod inbox;
pub mod incidents;
pub mod integrity;
pub mod inventory;
pub mod lab;
pub mod my_agents;
pub mod namesakes;
pub mod overview;
pub mod paging;
pub mod people;
pub mod policy;
pub mod provider;
pub mod record;
pub mod records;
pub mod report;
pub mod requests;
pub mod rules;
pub mod search;
pub mod second_factor;
pub mod session;
pub mod sessions;
pub mod setup;
pub mod sign_in;
pub mod sign_out;
pub mod sources;
pub mod systems;
pub mod touched;
pub mod upload;
pub mod verify;
