//! A log that names as many persons as it has records: a new one's events, erasures, the report and an export.

use std::time::Instant;

use anyhow::{Result, ensure};
use reqwest::{RequestBuilder, header::COOKIE};
use serde_json::Value;
use whosent_governance::erasure::word_filters;
use whosent_identity::Role;

use super::{load, print_peak_memory};
use crate::bench::{
    events::{TEXT, scrambled},
    process,
    reading::time_until_report,
    results::{Figure, Row},
    search,
    subject::{SYSTEM, Subject},
};

const SYLLABLES: [&str; 16] =
    ["bar", "cel", "dun", "fio", "gra", "hol", "jas", "kem", "lor", "mab", "nuv", "pel", "qui", "ros", "tav", "wen"];
const REASON: &str = "A benchmark";
const MOST_SINGLE_EVENTS: u64 = 4000;
const TURNS: u64 = 10;

pub async fn measure(subject: &Subject, records: u64) -> Result<()> {
    // Two records share a sender and an affected person.
    load::in_batches(subject, 0..records, |number| event_of(number / 2, number / 2)).await?;
    while word_filters::build_some(&subject.ledger).await? > 0 {}
    search::measure(subject, records, &name_of(records / 16 * 2)).await?;
    let count = MOST_SINGLE_EVENTS.min(records / 10);

    // The three take turns, so that a slow moment of the machine falls on each alike.
    let mut seconds = [0.0; 3];
    let turn = count.div_ceil(TURNS);
    for first in (0..count).step_by(turn as usize) {
        let events: [&dyn Fn(u64) -> String; 3] =
            [&|pair| event_of(pair, pair), &|pair| event_of(records + pair, count + pair), &|pair| {
                event_of(2 * records + pair, 2 * records + pair)
            }];
        for (seconds, event) in seconds.iter_mut().zip(events) {
            *seconds += turn as f64 / load::one_by_one(subject, first..first + turn, event).await?;
        }
    }
    let sent = (count.div_ceil(turn) * turn) as f64;
    let [known, new_sender, both_new] = seconds.map(|seconds| Figure::Rate(sent / seconds));
    let work = format!("Events from new persons among {records}, beside those from known ones");
    Row::new(work, new_sender).beside(known).print()?;
    Row::new("… each also about a new affected person", both_new).beside(known).print()?;
    print_peak_memory(subject)?;
    let [person, record] = [address_of(records / 2), (records / 3).to_string()];
    let cookie = subject.sign_in("officer", Role::Compliance).await?;
    for (what, field, value) in [("person", "subject", &person), ("record", "record", &record)] {
        let form = [("system", SYSTEM), ("reason", REASON), (field, value)];
        let request = subject.post("/api/erase").header(COOKIE, &cookie).form(&form);
        let work = format!("Erasing one {what} among {records} records");
        load::time_beside_writes(subject, what, work, erase_by(request)).await?;
    }
    let mut command = subject.command()?;
    command.args(["erase", "--system", SYSTEM, "--reason", REASON, "--person", &address_of(records / 4)]);
    let work = "Erasing a person with the command".into();
    load::time_beside_writes(subject, "command", work, async { process::measure(&mut command).await.map(drop) })
        .await?;
    report(subject, records).await?;
    export(subject, records).await
}

async fn erase_by(request: RequestBuilder) -> Result<()> {
    let receipt: Value = request.send().await?.error_for_status()?.json().await?;
    ensure!(receipt["is_complete"] == true, "the erasure was not completed: {receipt}");
    Ok(())
}

async fn report(subject: &Subject, records: u64) -> Result<()> {
    let start = Instant::now();
    subject.page(&format!("/systems/{SYSTEM}/report")).await?;
    let first = start.elapsed();
    let whole = first + time_until_report(subject).await?;
    Row::new(format!("The Report page of {records} records, first answer"), Figure::Time(first)).print()?;
    let again = Figure::Time(time_until_report(subject).await?);
    Row::new("… a second view, beside working out its figures", again).beside(Figure::Time(whole)).print()?;
    print_peak_memory(subject)
}

async fn export(subject: &Subject, records: u64) -> Result<()> {
    let start = Instant::now();
    let mut answer = subject.get(&format!("/v1/systems/{SYSTEM}/export?format=csv")).await?;
    answer.chunk().await?;
    let first = Figure::Time(start.elapsed());
    while answer.chunk().await?.is_some() {}
    let work = format!("A CSV of {records} records: its first bytes, beside all of it");
    Row::new(work, first).beside(Figure::Time(start.elapsed())).print()?;
    print_peak_memory(subject)
}

/// Senders have the even numbers, and affected persons the odd ones.
fn event_of(pair: u64, affected: u64) -> String {
    let [sender, about] = [2 * pair, 2 * affected + 1]
        .map(|person| format!(r#"{{"subject":"{}","name":"{}"}}"#, address_of(person), name_of(person)));
    format!(
        r#"{{"kind":"tool_call","tool":"lookup","session":"s-{pair}","person":{sender},"about":[{about}],
"agents":["planner"],"text":"{TEXT}, for {}."}}"#,
        name_of(2 * affected + 1)
    )
}

fn address_of(person: u64) -> String {
    format!("{}@invented.example", name_of(person).replace(' ', "."))
}

/// Many share a first name, and no two a last one.
fn name_of(person: u64) -> String {
    let word = |number: u64, length: u64| -> String {
        (0..length).map(|place| SYLLABLES[(number >> (4 * place)) as usize % SYLLABLES.len()]).collect()
    };
    format!("{} {}", word(scrambled(person) >> 32, 2), word(person, 7))
}
