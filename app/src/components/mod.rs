//! What several pages share.

mod badges;
mod document;
mod erasure;
mod export;
mod feedback;
mod fields;
mod findings;
mod forms;
mod frame;
mod hole;
mod icon;
mod issuer_keys;
mod loading;
mod record_table;
mod server_form;
mod vanished;
mod verdict;
mod watch;

pub use badges::{AttributionBadge, AuthorisationBadge, Time, badge_of_outcome, outcome_badge};
pub use document::document;
pub use erasure::{Erase, erase_form, erasure_preview, erasure_receipt};
pub use export::ExportLinks;
pub use feedback::{Refusal, RoleLimit, ShownOnce};
pub use fields::{ask_first, choice_field, date_field, field, hidden, lines_field, secret_field, tick, time_field};
pub use findings::findings;
pub use forms::{ExtentForm, PeriodFields, QueryForm, follow};
pub use frame::{Frame, PageHeading, is_live};
pub use hole::hole_notice;
pub use icon::{Icon, Shape};
pub use issuer_keys::IssuerKeysForm;
pub use loading::loaded;
pub use record_table::RecordTable;
pub use server_form::ServerForm;
pub use verdict::{KeyForm, PolicyForm, VerdictBanner, step};
pub use watch::{Watcher, checkpoint_link, size_of};
