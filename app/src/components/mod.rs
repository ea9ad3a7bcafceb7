//! What several pages share.

mod badges;
mod export;
mod feedback;
mod forms;
mod frame;
mod icon;
mod issuer_keys;
mod record_table;
mod verdict;

pub use badges::{AttributionBadge, AuthorisationBadge, Time, outcome_badge};
pub use export::ExportLinks;
pub use feedback::{Refusal, RoleLimit, ShownOnce, loaded};
pub use forms::{PeriodFields, QueryForm, follow};
pub use frame::{Frame, PageHeading, is_live};
pub use icon::{Icon, Shape};
pub use issuer_keys::IssuerKeysForm;
pub use record_table::RecordTable;
pub use verdict::{KeyForm, VerdictBanner, step};
