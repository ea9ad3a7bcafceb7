//! Forms, and what they all do alike. `public/forms.js` holds a form back until this code has taken the page over.

mod call;
mod drafts;
mod fields;
mod notices;
mod query_form;
mod refusal;
mod server_form;

pub use call::{Call, Changes, call, leave};
pub(super) use drafts::Drafts;
pub use fields::{
    choice_field, date_field, field, filled_field, hidden, lines_field, required_field, secret_field, tick, time_field,
};
pub use notices::{Notice, Notices};
pub use query_form::{ExtentForm, PeriodFields, QueryForm};
pub use refusal::refusal;
pub use server_form::{ServerForm, confirms};
