//! An installation's configuration as one TOML document: `export` writes it, and `plan` finds what applying one changes.

mod document;
mod export;
mod installation;
mod plan;
mod policy;
mod reach;
mod secrets;
mod settings;
mod systems;

pub use document::Document;
pub use export::export;
pub use installation::plan;
pub use plan::{Options, Plan};
pub use secrets::Secrets;
