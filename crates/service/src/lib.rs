//! The application's state, and the use cases that the pages, the API and the commands share.
//!
//! Nothing here draws a page or names a route. Callers translate their input, call a function here or on the ledger,
//! and translate the result.

pub mod affected;
pub mod export;
pub mod figure_jobs;
pub mod findings;
pub mod hand_in;
pub mod health;
pub mod http;
pub mod inbox;
pub mod inventory;
mod letter;
pub mod messages;
pub mod period;
pub mod portfolio;
mod query;
pub mod rate_limit;
pub mod reconciliation;
pub mod reports;
mod state;

mod typesetting;

pub use query::Query;
pub use state::{AppState, invitation_link};
