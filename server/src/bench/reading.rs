//! Pages as the server renders them, and the two jobs that read a whole log.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures::TryStreamExt;

use super::{
    events::{TOOLS, WORKERS, person_of, resource_of, scrambled, session_of, subject as subject_of, trace_at},
    results::{Figure, Row, per_second, percentile},
    subject::{SYSTEM, Subject},
};

const MOST_SAMPLES: u64 = 60;
/// A slow page gets fewer samples, and at least one.
const MOST_TIME: Duration = Duration::from_secs(10);

/// What one sample asks for, given an arbitrary number.
type Paths<'a> = &'a dyn Fn(u64) -> Vec<String>;

/// Returns the 95th percentile of each. `earlier` are those of a smaller log.
pub async fn pages(subject: &Subject, records: u64, earlier: &[Figure]) -> Result<Vec<Figure>> {
    let page = |rest: String| vec![format!("/systems/{SYSTEM}{rest}")];
    let list = |query: String| page(format!("/records?{query}"));
    let day = |pick: u64| subject.events.time_of(pick % records).utc().date_naive();
    let person = |pick: u64| subject_of(person_of(pick % records));
    let agent = |pick: u64| format!("worker-{}", pick % WORKERS);
    let proof = |index: u64| format!("/v1/systems/{SYSTEM}/records/{index}/proof");
    let works: [(&str, Paths<'_>); 22] = [
        ("Overview", &|_| page(String::new())),
        ("Records, no filter", &|_| list(String::new())),
        ("Records of one day", &|pick| list(format!("from={0}&to={0}", day(pick)))),
        ("Records by person", &|pick| list(format!("person={}", person(pick)))),
        ("Records by agent", &|pick| list(format!("agent={}", agent(pick)))),
        ("Records by tool", &|pick| list(format!("tool=tool_{}", pick % TOOLS))),
        ("Records by session", &|pick| list(format!("session={}", session_of(pick % records)))),
        ("Records by resource", &|pick| list(format!("resource={}", resource_of(pick % records)))),
        ("Records by trace", &|pick| list(format!("trace={}", trace_at(pick % records)))),
        ("Records by kind", &|_| list("kind=action".into())),
        ("Records by outcome", &|_| list("outcome=unsuccessful".into())),
        ("Records by gap", &|_| list("gap=any".into())),
        ("Records by attribution", &|_| list("attribution=asserted".into())),
        ("Records by authorisation", &|_| list("authorisation=unauthorised".into())),
        ("A record with its proof", &|pick| {
            [page(format!("/records/{}", pick % records)), vec![proof(pick % records)]].concat()
        }),
        ("Sessions", &|_| page("/sessions".into())),
        ("Records by tool and outcome", &|pick| list(format!("tool=tool_{}&outcome=error", pick % TOOLS))),
        ("A person's page", &|pick| page(format!("/person?person={}", person(pick)))),
        ("Search for a resource", &|pick| vec![format!("/search?q={}", resource_of(pick % records))]),
        ("Search for a common word and a person", &|pick| vec![format!("/search?q=invoices+{}", person(pick))]),
        ("Portfolio", &|_| vec!["/".into()]),
        ("Inbox", &|_| vec!["/inbox".into()]),
    ];
    let mut figures = Vec::new();
    for (at, (work, paths)) in works.into_iter().enumerate() {
        let began = Instant::now();
        let mut times = Vec::new();
        for sample in
            (0..MOST_SAMPLES.min(records / 500)).take_while(|&sample| sample == 0 || began.elapsed() < MOST_TIME)
        {
            let start = Instant::now();
            for path in paths(scrambled(sample) >> 8) {
                lines_of(subject, &path).await?;
            }
            times.push(start.elapsed());
        }
        let figure = Figure::Time(percentile(times, 95));
        Row::new(format!("{work}, p95 at {records}"), figure).beside(earlier.get(at).copied()).print()?;
        figures.push(figure);
    }
    Ok(figures)
}

/// `bare` is the rate at which signatures alone are verified.
pub async fn whole_log(subject: &Subject, bare: Figure) -> Result<()> {
    let records = subject.size_of(SYSTEM).await?;
    let start = Instant::now();
    let lines = lines_of(subject, &format!("/v1/systems/{SYSTEM}/export?format=csv")).await?;
    ensure!(lines > records, "the CSV has {lines} lines for {records} records");
    let exported = Figure::Rate(per_second(records, start.elapsed()));
    Row::new(format!("CSV export of {records} records"), exported).beside(bare).print()?;
    let figures = Figure::Rate(per_second(records, time_until_report(subject).await?));
    Row::new(format!("Report figures of {records} records"), figures).beside(bare).print()?;
    Row::new("Server's peak memory so far", Figure::Bytes(subject.server.peak_memory())).print()
}

/// Asks for the Report page until it no longer shows its progress bar.
pub async fn time_until_report(subject: &Subject) -> Result<Duration> {
    let start = Instant::now();
    while subject.page(&format!("/systems/{SYSTEM}/report")).await?.contains("<progress") {}
    Ok(start.elapsed())
}

/// Reads the answer to its end.
async fn lines_of(subject: &Subject, path: &str) -> Result<u64> {
    let answer = subject.get(path).await?;
    let count = async |lines: u64, piece: axum::body::Bytes| {
        Ok(lines + piece.iter().filter(|&&byte| byte == b'\n').count() as u64)
    };
    Ok(answer.bytes_stream().try_fold(0, count).await?)
}
