//! What real agents reported of one session by every route, shuffled and repeated, always comes to the same.

use std::path::{Path, PathBuf};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::SliceRandom};
use serde_json::{Value, json};
use whosent_analysis::event::Event;
use whosent_evidence::{Kind, Period};
use whosent_governance::{ExportFormat, Filter, read::access};
use whosent_identity::{Viewer, sources, systems};
use whosent_log::{Capture, Ledger, check, ingest};
use whosent_transcripts::{
    Options, Plan,
    hook::{Memory, Payload},
};

const SEEDS: u64 = 6;
const PERSON: &str = "ada@example.com";

type Report = (Capture, Event);

fn capture(run: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../end2end/agents/captures").join(run)
}

fn read(path: PathBuf) -> Vec<Event> {
    let mut events = Vec::new();
    let keep = |event| {
        events.push(event);
        true
    };
    Plan::find(&[path]).unwrap().read(&Options::default(), &|_| {}, keep).unwrap();
    events
}

/// The hooks find no transcripts here, so they know less than the other routes.
fn of_hooks(run: &str) -> Vec<Event> {
    let mut memory = Memory::default();
    let events = |line: &str| {
        let payload = serde_json::from_str::<Value>(line).unwrap()["payload"].to_string();
        Payload::read(payload.as_bytes()).unwrap().events(chrono::Utc::now().into(), &mut memory)
    };
    std::fs::read_to_string(capture(run).join("hooks.jsonl")).unwrap().lines().flat_map(events).collect()
}

fn reports(run: &str) -> Vec<Report> {
    let mut reports = Vec::from_iter(of_hooks(run).into_iter().map(|event| (Capture::Hook, event)));
    for (how, name) in
        [(Capture::Telemetry, "logs.jsonl"), (Capture::Telemetry, "traces.jsonl"), (Capture::Import, "home")]
    {
        let path = Some(capture(run).join(name)).filter(|path| path.exists());
        reports.extend(path.into_iter().flat_map(read).map(|event| (how, event)));
    }
    reports
}

/// The actions as pages list them, and then what the tallies and the report's figures say.
async fn recorded(ledger: &Ledger, system: &str, batches: Vec<Vec<Report>>) -> (Vec<String>, Value) {
    let operator = Viewer::operator();
    systems::add(ledger, &operator, system, None).await.unwrap();
    let key = sources::add(ledger, &operator, system, "laptop", Some(PERSON)).await.unwrap();
    let source = sources::for_key(ledger, key.expose()).await.unwrap();
    for sent in batches.iter().flat_map(|batch| batch.chunk_by(|one, next| one.0 == next.0)) {
        let events = sent.iter().map(|(_, event)| event.clone()).collect();
        ingest::record(ledger, &source.clone().capturing(sent[0].0).unwrap(), events).await.unwrap();
    }
    let reader = access::reader(ledger, &operator, system).await.unwrap();
    let listed = reader.list(&Filter::default(), None, 1000).await.unwrap().records;
    let described = listed.iter().filter(|one| one.header.is_action() || one.header.is(Kind::Prompt)).map(|one| {
        let facts = one.facts.as_ref().unwrap();
        format!("{} {:?} {:?} {:?}", one.header.kind, facts.agents, facts.tool, facts.outcome)
    });
    let mut described = Vec::from_iter(described);
    described.sort();
    let overview = reader.overview(Period::ALL, chrono_tz::UTC).await.unwrap();
    let export = reader.export(ExportFormat::Pack, Filter::default()).await.unwrap();
    let counts = export.reporting().figures(ledger.now(), Default::default(), |_| ()).await.unwrap().counts;
    let of_kind = |kind: &str| counts.records_by_kind.get(kind).copied();
    let uses = |usages: &std::collections::BTreeMap<String, whosent_analysis::figures::Usage>| {
        let acting = usages.iter().filter(|(_, usage)| usage.actions > 0);
        Value::from_iter(acting.map(|(name, usage)| json!([name, usage.actions, usage.unsuccessful])))
    };
    let figures = json!({
        "tallied": [overview.actions, overview.unsuccessful, overview.tools],
        "actions": [counts.actions.count, counts.imported.count],
        "prompts": of_kind("prompt"),
        "replies": of_kind("reply"),
        "without_outcome": counts.calls_without_outcome,
        "oversight": counts.oversight,
        "gaps": counts.gaps,
        "tools": uses(&counts.tools),
        "chains": uses(&counts.chains),
    });
    (described, figures)
}

async fn assert_any_order_gives(run: &str, actions: u64, unsuccessful: Value) {
    let folder = tempfile::tempdir().unwrap();
    let ledger = Ledger::open(whosent_log::Options::new(folder.path(), None)).await.unwrap();
    let reports = reports(run);
    let expected = recorded(&ledger, "in-order", vec![reports.clone()]).await;
    assert_eq!((&expected.1["tallied"][0], &expected.1["tallied"][1]), (&json!(actions), &unsuccessful));
    assert_eq!((&expected.1["prompts"], &expected.1["without_outcome"]), (&json!(1), &json!(0)));
    for seed in 0..SEEDS {
        let mut random = StdRng::seed_from_u64(seed);
        let mut sent = reports.clone();
        sent.extend(reports.iter().filter(|_| random.random_bool(0.3)).cloned());
        sent.shuffle(&mut random);
        let batches = sent.chunks(random.random_range(1..30)).map(<[Report]>::to_vec).collect();
        assert_eq!(recorded(&ledger, &format!("seed-{seed}"), batches).await, expected, "seed {seed}");
    }
    assert!(check::run(&ledger, |_, _| ()).await.unwrap().iter().all(|log| log.faults.is_empty()));
}

#[tokio::test(flavor = "multi_thread")]
async fn claude_codes_nested_run() {
    assert_any_order_gives("claude-code-nested", 7, json!({"denied": 1, "error": 1})).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn codexs_run() {
    assert_any_order_gives("codex", 6, json!({"denied": 1, "error": 1})).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn codexs_run_in_scripts() {
    assert_any_order_gives("codex-scripts", 5, json!({"error": 1})).await;
}
