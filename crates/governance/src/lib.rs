//! Who reads which records, and how long they are kept.
//!
//! Records leave only through a [`Reader`], which [`read::access`] makes after checking a viewer's roles. Each other
//! module is one piece of work that staff do. Its functions check the viewer's role, and put what they do on record.

pub mod aliases;
pub mod declarations;
pub mod erasure;
pub mod expiry_timeline;
mod filter;
pub mod findings;
pub mod forwarding;
pub mod grants;
pub mod handover;
pub mod holds;
pub mod inbox;
pub mod incidents;
pub mod inventory;
pub mod model;
pub mod opening;
pub mod pauses;
mod permissions;
pub mod person_search;
pub mod persons;
pub mod policies;
pub mod read;
pub mod recovery;
mod removal;
pub mod reports;
pub mod requests;
pub mod retention;
pub mod reviews;
pub mod saved_searches;
mod time;
mod wording;

pub use erasure::{
    Erasing,
    candidates::{Candidate, Decisions},
    postponing::Postponed,
    preview::ErasurePreview,
    queue::QueuedErasure,
    receipt::Erased,
};
pub use filter::{Cursor, Filter};
pub use inbox::Delivery;
pub use incidents::{Timeline, steps::IncidentStep};
pub use inventory::{DataField, Destination, Inventory};
pub use model::{
    extent::Extent,
    finding::{DAYS_OF_TREND, Finding, Occurrences},
    grant::{AccessRequest, Grant, GrantState, GrantStep},
    hold::Hold,
    incident::{Incident, Pin},
    request::{RequestEvent, RequestKind, SubjectRequest},
};
pub use opening::{Opened, Opening, Remaining};
pub use pauses::PlannedPause;
pub use person_search::FoundPerson;
pub use persons::{
    KnownPerson, NO_ISSUER, PersonQuery,
    lookups::{Lookup, Purpose},
};
pub use policies::Tried;
pub use read::{
    Readable, Reader,
    activity::Activity,
    bundle::{BundleOptions, Headers},
    export::{Export, ExportFormat, Extras, Recipient},
    freshness::Mark,
    integrity::{AnchorHealth, Integrity},
    list::{Page, Suggestions},
    overview::Overview,
    own::OwnActions,
    reconcile::{DayDifference, Reconciled, claim::Claim},
    reporting::{Basis, IssuedReport, Reporting},
    sample::Sample,
    series::{Bucket, Step},
    sessions::{ListedSession, SessionPart, Stretch},
    texts::TextOf,
    trail::Trail,
};
pub use recovery::Recovery;
pub use reports::{
    Preparation, PreparedReport, ReportStep, Statement,
    kept::IssuedFile,
    schedule::{Cadence, DueReport, Schedule},
};
pub use requests::{
    NewRequest,
    copy::{CopiedRecord, PersonCopy},
    reply::Reply,
    steps::RequestStep,
};
pub use retention::{Forecast, RetentionRun};
pub use time::{parse_end, parse_recent_time, parse_time, parse_zone};
pub use whosent_redact::Rules;
pub use whosent_store::{candidates::WaitingCandidates, records::counts::Arrivals};
