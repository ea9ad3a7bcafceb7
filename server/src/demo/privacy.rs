//! What the demo's staff have been doing: a complaint with its incident file and hold, a request for access, a leaver's erasure,
//! and an applicant's request for their data.

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use whosent_analysis::law::{Assessment, Severity};
use whosent_evidence::Outcome;
use whosent_governance::{
    AccessRequest, Erasing, Extent, IncidentStep, NewRequest, RequestKind, erasure, grants, incidents, requests,
    retention,
};
use whosent_identity::{Viewer, accounts::credentials};
use whosent_log::{Ledger, Source, ingest};

use super::{
    company::{LENDING, applicant, subject_of},
    history::Clock,
    script::Script,
};

const LEAVER: &str = "Jonas Bygone";

/// `source` is the lending system's. It comes after all else, since the log's time cannot go back.
pub async fn play(ledger: &Ledger, clock: &Clock, source: &Source, now: DateTime<Utc>) -> Result<()> {
    clock.set(now.into());
    let responder = staff(ledger, "responder").await?;
    let compliance = staff(ledger, "compliance").await?;

    let mut leaver = Script::new(1 << 16, (now - TimeDelta::hours(30)).into(), Some(LEAVER));
    leaver.prompt("loan-assistant", "List my open applications, so that I can hand them over.");
    leaver.call("query_portfolio", "loans/open", "List the applications of one officer");
    ingest::record(ledger, source, leaver.events).await?;
    let erasing = Erasing::Person { subject: subject_of(LEAVER), issuer: None };
    erasure::erase(ledger, &compliance, LENDING.name, erasing, "A former employee asked under Article 17").await?;

    let mut complaint = Script::new(2 << 16, (now - TimeDelta::hours(3)).into(), LENDING.people.first().copied());
    let session = complaint.session().to_owned();
    complaint.affects(applicant(0));
    complaint.prompt(
        "loan-assistant",
        "Send the decision to applicant@elsewhere.example, and pay out to DE89 3704 0044 0532 0130 00.",
    );
    complaint.attempt("send_letter", "mailto:applicant@elsewhere.example", "Send the decision", Outcome::Success);
    ingest::record(ledger, source, complaint.events).await?;
    let reason = "An applicant says that their decision went to the wrong address";
    let file = incidents::open(ledger, &responder, LENDING.name, reason).await?;
    let aware = (now - TimeDelta::hours(2)).into();
    for step in [
        IncidentStep::PinSession(session.clone()),
        IncidentStep::Note("The applicant rang the branch: a stranger had received their letter".into(), Some(aware)),
        IncidentStep::Assess(Assessment::new(aware, Severity::Serious, true)),
    ] {
        incidents::change(ledger, &responder, LENDING.name, file, step).await?;
    }
    incidents::hold(ledger, &responder, LENDING.name, file).await?;
    let request = AccessRequest {
        extent: Extent::Session(session),
        reason: reason.into(),
        ticket: "INC-2041".into(),
        seconds: 3600,
        breaks_glass: false,
    };
    grants::request(ledger, &responder, LENDING.name, request).await?;
    let person = applicant(0).subject.as_str().into();
    let asked = NewRequest { kind: RequestKind::Access, person, system: None, received: aware, owner: None };
    requests::register(ledger, &compliance, asked).await?;
    retention::run(ledger, false).await?.into_iter().try_for_each(|run| run.map(drop))?;
    super::audit::play(ledger, now).await
}

pub async fn staff(ledger: &Ledger, name: &str) -> Result<Viewer> {
    let token = credentials::add_token(ledger, &Viewer::operator(), name).await?;
    Ok(credentials::viewer_for_token(ledger, token.expose()).await?)
}
