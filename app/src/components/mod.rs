//! What several pages share.

mod badges;
mod corrections;
mod document;
mod erasure;
mod export;
mod export_options;

mod findings;
mod form;
mod frame;
mod free_text;
mod hole;
mod icon;
mod issuer_keys;
mod loading;
mod namesakes;
mod pager;
mod record_table;

mod role_limit;
mod sparkline;
mod topics;
mod vanished;
mod verdict;
mod watch;

pub use badges::{AttributionBadge, AuthorisationBadge, Time, badge_of_outcome, outcome_badge};
pub use corrections::corrections;
pub use document::{blocks, document};
pub use erasure::{erase_form, erasure_preview};
pub use export::{ExportLinks, export_menu};
pub use export_options::ExportOptions;
pub use findings::findings;
pub use form::{
    Call, Changes, ExtentForm, Notice, Notices, PeriodFields, QueryForm, ServerForm, call, choice_field, confirms,
    date_field, field, filled_field, hidden, leave, lines_field, refusal, required_field, secret_field, tick,
    time_field,
};
pub use frame::{Frame, PageHeading, every, is_live};
pub use free_text::{TextOf, is_unopened, text_opener};
pub use hole::hole_notice;
pub use icon::{Icon, Shape};
pub use issuer_keys::IssuerKeysForm;
pub use loading::loaded;
pub use namesakes::namesakes;
pub use pager::pager;
pub use record_table::{RecordTable, table_across_systems};
pub use role_limit::RoleLimit;
pub use sparkline::sparkline;
pub use topics::topic_ticks;
pub use verdict::{KeyForm, PolicyForm, RootsForm, VerdictBanner, step};
pub use watch::{Watcher, checkpoint_link, size_of};
