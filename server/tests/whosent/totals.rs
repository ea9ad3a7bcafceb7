//! One large log, counted five ways.

use std::sync::{Arc, Mutex};

use chrono::TimeDelta;
use serde_json::{Value, json};
use whosent_evidence::{Period, Timestamp};
use whosent_governance::{Erasing, erasure, read::access};
use whosent_identity::{Viewer, sources, systems};
use whosent_log::{Ledger, Options, ingest, parse_events};

use crate::support::*;

/// In Berlin, whose clocks go back on the 25th, these ten days have 241 hours.
const QUERY: &str = "from=2026-10-21&to=2026-10-30&zone=Europe/Berlin";
const CALLS: i64 = 52_000;

/// What the test itself counts in the period.
#[derive(Debug, Default, PartialEq)]
struct Totals {
    records: u64,
    actions: u64,
    unattributed: u64,
    unsuccessful: u64,
}

fn at(text: &str) -> Timestamp {
    Timestamp::from_rfc3339(text).unwrap()
}

/// Calls from before the period to after it, each answered 20 seconds later, so that some results cross its ends.
async fn fill(installation: &Installation) -> Totals {
    let start = at("2026-10-20T21:00:07Z");
    let period = Period { from: Some(at("2026-10-20T22:00:00Z")), to: Some(at("2026-10-30T23:00:00Z")) };
    let now = Arc::new(Mutex::new(start));
    let operator = Viewer::operator();
    let mut totals = Totals::default();
    let clock = Arc::clone(&now);
    let ledger = Ledger::open(Options {
        clock: Arc::new(move || *clock.lock().unwrap()),
        ..Options::new(installation.path("data"), None)
    })
    .await
    .unwrap();
    systems::add(&ledger, &operator, "shop", None).await.unwrap();
    let source =
        sources::for_key(&ledger, sources::add(&ledger, &operator, "shop", "app", None).await.unwrap().expose())
            .await
            .unwrap();
    for batch in 0..CALLS / 500 {
        let mut events = Vec::new();
        for call in batch * 500..(batch + 1) * 500 {
            let time = start.plus(TimeDelta::seconds(call * 17));
            let answered = time.plus(TimeDelta::seconds(20));
            let fails = call % 7 == 0 || period.contains(time) != period.contains(answered);
            let person = (call % 5 > 0)
                .then(|| json!({"subject": if batch == 0 { "leaver".into() } else { format!("user-{}", call % 5) }}));
            totals.records += u64::from(period.contains(time)) + u64::from(period.contains(answered));
            if period.contains(time) {
                totals.actions += 1;
                totals.unattributed += u64::from(person.is_none());
                totals.unsuccessful += u64::from(fails);
            }
            events.push(json!({"kind": "tool_call", "call_id": call.to_string(), "time": time, "tool": "pay", "person": person}));
            events.push(json!({"kind": "tool_result", "call_id": call.to_string(), "time": answered, "outcome": if fails { "error" } else { "success" }}));
            *now.lock().unwrap() = answered;
        }
        ingest::record(&ledger, &source, parse_events(json!(events).to_string().as_bytes()).unwrap()).await.unwrap();
        if batch == 0 {
            let size = async || access::reader(&ledger, &operator, "shop").await.unwrap().head().checkpoint.size;
            let before = size().await;
            erasure::erase(
                &ledger,
                &operator,
                "shop",
                Erasing::Person { subject: "leaver".into(), issuer: None },
                "They asked",
            )
            .await
            .unwrap();
            totals.records += size().await - before;
        }
    }
    ledger.close().await;
    totals
}

#[tokio::test(flavor = "multi_thread")]
async fn totals_agree_on_over_a_hundred_thousand_records_across_a_clock_change() {
    let installation = Installation::empty(None);
    let mut expected = fill(&installation).await;
    let call = json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {}});
    let line = json!({"type": "assistant", "sessionId": "s", "uuid": "u", "timestamp": "2026-10-30T22:59:59Z", "message": {"role": "assistant", "content": [call]}});
    installation.write("late.jsonl", line.to_string());
    installation.ok("import late.jsonl --system shop --person ada --accept-clock");
    expected.records += 1;
    expected.actions += 1;
    assert!(expected.records > 100_000);

    let server = installation.serve();
    let cookie = server.accept(&installation.ok("user add ines --role auditor")).await;
    let page = async |function: &str, query: &str| {
        answer(server.form(function, &[("system", "shop"), ("query", query)]).header("cookie", &cookie)).await.1
    };
    let number = |value: &Value| value.as_u64().unwrap();
    let overview = page("overview", QUERY).await;
    let [records, actions, unattributed, unsuccessful] =
        ["/records", "/actions", "/by_attribution/none", "/unsuccessful/error"]
            .map(|at| number(overview.pointer(at).unwrap()));
    assert_eq!(Totals { records, actions, unattributed, unsuccessful }, expected, "overview");

    let listed = async |filter: &str| number(&page("records", &format!("{QUERY}{filter}")).await["matching"]);
    let records = listed("").await;
    let actions = listed("&kind=action").await;
    let unattributed = listed("&kind=action&attribution=none").await;
    let unsuccessful = listed("&kind=action&outcome=unsuccessful").await;
    assert_eq!(Totals { records, actions, unattributed, unsuccessful }, expected, "list");

    let period = "--from 2026-10-21 --to 2026-10-30 --zone Europe/Berlin";
    installation.ok(&format!("export --system shop --format pack {period} -o pack.zip"));
    let files = unzipped(&std::fs::read(installation.path("pack.zip")).unwrap());
    let rows = csv_rows(str::from_utf8(&files["records.csv"]).unwrap());
    let calls = |column: &str, value: &str| {
        rows.iter().filter(|row| row["kind"] == "tool_call" && row[column] == value).count() as u64
    };
    let actions = calls("kind", "tool_call");
    let unattributed = calls("attribution", "none");
    let unsuccessful = calls("outcome", "error");
    assert_eq!(Totals { records: rows.len() as u64, actions, unattributed, unsuccessful }, expected, "CSV");
    assert!(rows[0]["occurred"].ends_with("+02:00") && rows.last().unwrap()["occurred"].ends_with("+01:00"));

    let Totals { records, actions, unattributed, unsuccessful } = expected;
    let erased = calls("note", "person erased");
    let pdf = installation.pdf_text(&files["report.pdf"]).replace(',', "");
    let pdf = pdf.split_whitespace().collect::<Vec<_>>().join(" ");
    for phrase in [
        format!("{records} {actions}"),
        format!("nobody was named. {unattributed} "),
        format!("cancelled or denied. {unsuccessful} "),
        format!("For {erased} actions the person is erased"),
        format!("Imported history: 1 of {actions} actions"),
    ] {
        assert!(erased > 0 && pdf.contains(&phrase), "{phrase}: {pdf}");
    }
    let verdict =
        installation.ok(&format!("verify pack.zip --key {} {period}", installation.ok("key show --system shop")));
    let totals = format!(
        "{records} records, {actions} actions, 5 persons, 0 unauthorised, {unattributed} with no person, 1 imported"
    );
    assert!(verdict.contains(&totals), "{verdict}");
}
