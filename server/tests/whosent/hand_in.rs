//! A report from its preparation to its issue, on a ledger whose clock the test sets.

use std::sync::{Arc, Mutex};

use chrono_tz::Europe::Berlin;
use serde_json::{Value, json};
use whosent_evidence::{Hash, Kind, Period, Timestamp};
use whosent_governance::{
    Cadence, Erasing, Filter, Reader, ReportStep, erasure, holds, parse_time, read::access, reports, retention, reviews,
};
use whosent_identity::{
    HeldRole, Role, Viewer,
    accounts::{self, credentials},
    sources, systems,
};
use whosent_log::{Error, Ledger, Options, Source, ingest, parse_events};
use whosent_service::hand_in::{Edition, issue_report, prepare_due_reports, prepare_report, prepared_pdf};
use whosent_testkit::on_both_engines;

use crate::support::*;

on_both_engines!(
    an_issued_report_is_kept_made_again_byte_for_byte_and_yields_to_erasure,
    a_schedule_prepares_each_period_once,
);

struct Shop {
    installation: Installation,
    ledger: Ledger,
    source: Source,
    now: Arc<Mutex<Timestamp>>,
    auditor: Viewer,
    compliance: Viewer,
}

fn time(text: &str) -> Timestamp {
    parse_time(text, Berlin).unwrap()
}

fn quarter() -> Period {
    Period { from: Some(time("2026-01-01")), to: Some(time("2026-04-01")) }
}

async fn account(ledger: &Ledger, name: &str, role: HeldRole) -> Viewer {
    accounts::add_role(ledger, &Viewer::operator(), name, &role).await.unwrap();
    credentials::viewer_for_token(
        ledger,
        credentials::add_token(ledger, &Viewer::operator(), name).await.unwrap().expose(),
    )
    .await
    .unwrap()
}

impl Shop {
    /// One attempt was denied in the first quarter, which has just ended.
    async fn new(database: Option<String>) -> Self {
        let installation = Installation::empty(None);
        let now = Arc::new(Mutex::new(time("2026-01-10")));
        let clock = Arc::clone(&now);
        let options = Options {
            clock: Arc::new(move || *clock.lock().unwrap()),
            ..Options::new(installation.path("data"), database)
        };
        let ledger = Ledger::open(options).await.unwrap();
        systems::add(&ledger, &Viewer::operator(), "shop", None).await.unwrap();
        let key = sources::add(&ledger, &Viewer::operator(), "shop", "app", None).await.unwrap();
        let source = sources::for_key(&ledger, key.expose()).await.unwrap();
        let auditor =
            account(&ledger, "ines", HeldRole { period: quarter(), ..HeldRole::everywhere(Role::Auditor) }).await;
        let compliance = account(&ledger, "cleo", HeldRole::everywhere(Role::Compliance)).await;
        let shop = Self { installation, ledger, source, now, auditor, compliance };
        let call = |subject: &str, outcome: &str| json!({"kind": "tool_call", "tool": "pay", "resource": format!("for/{outcome}"), "text": "a diagnosis", "extra": 1, "outcome": outcome, "person": {"subject": subject}});
        shop.send(json!([call("ada", "denied"), call("bo", "success")])).await;
        shop.set_clock("2026-04-01T09:00");
        shop
    }

    fn set_clock(&self, text: &str) {
        *self.now.lock().unwrap() = time(text);
    }

    async fn send(&self, events: Value) {
        ingest::record(&self.ledger, &self.source, parse_events(events.to_string().as_bytes()).unwrap()).await.unwrap();
    }

    async fn reader(&self, viewer: &Viewer) -> Reader {
        access::reader(&self.ledger, viewer, "shop").await.unwrap()
    }

    async fn prepare(&self) -> u64 {
        prepare_report(&self.reader(&self.auditor).await, quarter(), Berlin, Default::default()).await.unwrap()
    }

    async fn step(&self, by: &Viewer, index: u64, step: ReportStep) -> Result<(), Error> {
        whosent_governance::reports::change(&self.reader(by).await, index, step).await
    }

    async fn write_all(&self, index: u64) {
        self.step(&self.auditor, index, ReportStep::Scope("The first quarter.".into())).await.unwrap();
        self.step(&self.auditor, index, ReportStep::Conclude("Not sufficient.\r\nSee the silence.".into()))
            .await
            .unwrap();
        for finding in whosent_governance::reports::find(&self.reader(&self.auditor).await, index)
            .await
            .unwrap()
            .preparation
            .findings
        {
            let text = format!("We will mend {finding}.");
            self.step(&self.compliance, index, ReportStep::Respond { finding, text }).await.unwrap();
        }
    }

    async fn seen(&self, index: u64) -> (Hash, u64) {
        let report = whosent_governance::reports::find(&self.reader(&self.auditor).await, index).await.unwrap();
        (report.preparation.digest, report.revision)
    }

    async fn sign(&self, by: &Viewer, index: u64, name: &str) -> Result<(), Error> {
        self.step(by, index, ReportStep::SignOff { name: name.into(), seen: self.seen(index).await }).await
    }

    async fn issue(&self, index: u64) -> Result<(), Error> {
        issue_report(&self.reader(&self.auditor).await, index, self.seen(index).await.1, self.ledger.now()).await
    }

    async fn pdf(&self, by: &Viewer, index: u64, is_made_again: bool) -> Vec<u8> {
        prepared_pdf(&self.reader(by).await, index, &Edition { is_made_again, ..Edition::default() }).await.unwrap()
    }

    fn text(&self, pdf: &[u8]) -> String {
        self.installation.pdf_text(pdf).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    async fn erase(&self, subject: &str) {
        let erasing = Erasing::Person { subject: subject.into(), issuer: None };
        erasure::erase(&self.ledger, &self.compliance, "shop", erasing, "They asked").await.unwrap();
    }
}

#[track_caller]
fn assert_refused(outcome: Result<(), Error>, words: &str) {
    let refusal = outcome.unwrap_err().to_string();
    assert!(refusal.contains(words), "{refusal}");
}

async fn an_issued_report_is_kept_made_again_byte_for_byte_and_yields_to_erasure(database: Option<String>) {
    let shop = Shop::new(database).await;
    let index = shop.prepare().await;
    assert!(shop.text(&shop.pdf(&shop.auditor, index, false).await).contains("This is a draft"));
    shop.write_all(index).await;
    shop.sign(&shop.auditor, index, "Ines Example, Internal Audit").await.unwrap();
    shop.sign(&shop.compliance, index, "Cleo Sample, Compliance").await.unwrap();
    shop.issue(index).await.unwrap();

    let issued = shop.pdf(&shop.auditor, index, false).await;
    let text = shop.text(&issued);
    let digest = shop.seen(index).await.0;
    for words in [
        "The first quarter.",
        "See the silence.",
        "We will mend denied.",
        "Ines Example, Internal Audit",
        "Cleo Sample",
        "for/denied",
        "became known after the period are not listed",
    ] {
        assert!(text.contains(words), "{words}: {text}");
    }
    assert!(
        text.contains(&digest.to_string()) && !text.to_lowercase().contains("draft") && !text.contains("diagnosis"),
        "{text}"
    );
    let reader = shop.reader(&shop.compliance).await;
    assert_eq!(reader.issued_reports().await.unwrap()[0].1.issued.sha256, Hash::of(&[&issued]));
    let steps = reader
        .list(&Filter { kinds: vec![Kind::PreparedReport], ..Filter::default() }, None, 100)
        .await
        .unwrap()
        .records;
    assert!(steps.len() > 6 && steps.iter().all(|step| step.facts.as_ref().unwrap().report == Some(digest)));

    // The log grows, also within the period, and texts and details expire.
    shop.send(json!({"kind": "tool_call", "time": "2026-02-01T00:00:00Z", "outcome": "denied"})).await;
    reviews::add(&shop.ledger, &shop.auditor, "shop", 1, "An afterthought").await.unwrap();
    shop.set_clock("2027-02-01");
    retention::run(&shop.ledger, false).await.unwrap().pop().unwrap().unwrap();
    assert!(shop.pdf(&shop.compliance, index, true).await == issued);

    let restriction =
        holds::restrict(&shop.ledger, &shop.compliance, "shop", "ada".into(), "She contests it", time("2030-01-01"));
    let restriction = restriction.await.unwrap();
    assert!(text.contains("S-") && !shop.text(&shop.pdf(&shop.auditor, index, false).await).contains("S-"));
    holds::review(&shop.ledger, &shop.compliance, "shop", restriction, None).await.unwrap();

    shop.erase("bo").await;
    assert!(shop.pdf(&shop.auditor, index, false).await == issued, "it cites nothing of that person");
    shop.erase("ada").await;
    assert_eq!(whosent_governance::reports::kept_file(&shop.reader(&shop.auditor).await, index).await.unwrap(), None);
    let again = shop.text(&shop.pdf(&shop.auditor, index, false).await);
    assert!(
        again.contains("This differs from the report that was prepared")
            && again.contains("Cleo Sample")
            && !again.contains("S-"),
        "{again}"
    );
}

#[tokio::test]
async fn only_the_right_people_sign_only_the_whole_report_that_they_read() {
    let shop = Shop::new(None).await;
    let index = shop.prepare().await;
    let auditor = &shop.auditor;
    let compliance = &shop.compliance;
    let response = |finding: &str| ReportStep::Respond { finding: finding.into(), text: "No.".into() };
    let responder = account(&shop.ledger, "rae", HeldRole::everywhere(Role::Responder)).await;
    let march = Period { from: Some(time("2026-03-01")), ..quarter() };
    let outsider =
        account(&shop.ledger, "olga", HeldRole { period: march, ..HeldRole::everywhere(Role::Auditor) }).await;
    assert_refused(shop.step(compliance, index, ReportStep::Conclude("Fine".into())).await, "needs the auditor role");
    assert_refused(shop.step(auditor, index, response("denied")).await, "needs the compliance role");
    assert_refused(shop.step(compliance, index, response("invented")).await, "no such finding");
    assert_refused(shop.step(&responder, index, ReportStep::Scope("All".into())).await, "auditor or compliance role");
    assert_refused(shop.step(&outsider, index, ReportStep::Scope("All".into())).await, "no prepared report");
    assert_refused(shop.step(auditor, index, ReportStep::Scope("x".repeat(2001))).await, "up to 2000 bytes");
    assert_refused(
        shop.sign(auditor, index, "Ines").await,
        "needs its scope, and the auditor's conclusion, and management's",
    );

    shop.write_all(index).await;
    assert_refused(shop.sign(&Viewer::operator(), index, "Anyone").await, "only a named account");
    shop.sign(compliance, index, "Cleo").await.unwrap();
    assert_refused(shop.issue(index).await, "has not signed");
    shop.sign(auditor, index, "Ines").await.unwrap();
    assert_refused(shop.sign(auditor, index, "Ines again").await, "you have signed it");
    let before = shop.seen(index).await;
    shop.step(compliance, index, response("denied")).await.unwrap();
    assert_refused(shop.issue(index).await, "has not signed");
    assert_refused(
        shop.step(auditor, index, ReportStep::SignOff { name: "Ines".into(), seen: before }).await,
        "read it again",
    );
    shop.sign(auditor, index, "Ines").await.unwrap();
    shop.issue(index).await.unwrap();
    assert_refused(shop.step(compliance, index, response("denied")).await, "cannot change");
    assert_refused(shop.issue(index).await, "cannot change");

    let second = shop.prepare().await;
    shop.write_all(second).await;
    shop.sign(auditor, second, "Ines").await.unwrap();
    shop.erase("ada").await;
    assert_refused(shop.issue(second).await, "prepare the report again");
}

async fn a_schedule_prepares_each_period_once(database: Option<String>) {
    let shop = Shop::new(database).await;
    let schedule =
        async |by: &Viewer, cadence| reports::set_schedule(&shop.ledger, by, "shop", cadence, Berlin, "fr").await;
    let run_at = async |moment: &str| {
        shop.set_clock(moment);
        let mut periods = Vec::new();
        let reader = shop.reader(&shop.compliance).await;
        for (_, index) in prepare_due_reports(&shop.ledger).await.unwrap() {
            periods.push(reports::find(&reader, index).await.unwrap().period().to_string());
        }
        periods.concat()
    };
    assert_refused(schedule(&shop.auditor, Cadence::Month).await, "compliance");
    schedule(&shop.compliance, Cadence::Quarter).await.unwrap();
    assert_eq!(run_at("2026-07-01T00:59").await, "");
    assert_eq!(run_at("2026-07-01T01:00").await, "from 2026-03-31T22:00:00Z up to 2026-06-30T22:00:00Z");
    assert_eq!(run_at("2026-09-15").await, "");

    schedule(&shop.compliance, Cadence::Month).await.unwrap();
    assert_eq!(run_at("2026-11-02").await, "from 2026-08-31T22:00:00Z up to 2026-09-30T22:00:00Z");
    assert_eq!(run_at("2026-11-02").await, "from 2026-09-30T22:00:00Z up to 2026-10-31T23:00:00Z");
    let (newest, _) = whosent_governance::reports::list(&shop.reader(&shop.compliance).await).await.unwrap().remove(0);
    let text = shop.text(&shop.pdf(&shop.compliance, newest, false).await);
    assert!(text.contains("Ceci est un projet") && !text.contains("diffère"), "{text}");
    schedule(&shop.compliance, Cadence::Never).await.unwrap();
    assert_eq!(run_at("2027-01-02").await, "");
}
