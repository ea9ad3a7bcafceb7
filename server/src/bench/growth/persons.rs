//! A log that names as many persons as it has records: a new one's events, an erasure, and the report.

use std::time::{Duration, Instant};

use anyhow::Result;
use whosent_governance::erasure::word_filters;

use super::{load, print_peak_memory};
use crate::bench::{
    events::{TEXT, scrambled},
    process,
    reading::time_until_report,
    results::{Figure, Row},
    subject::{SYSTEM, Subject, add_system},
};

const SYLLABLES: [&str; 16] =
    ["bar", "cel", "dun", "fio", "gra", "hol", "jas", "kem", "lor", "mab", "nuv", "pel", "qui", "ros", "tav", "wen"];
const MOST_SINGLE_EVENTS: u64 = 2000;

pub async fn measure(subject: &Subject, records: u64) -> Result<()> {
    // Two records share a sender and an affected person.
    load::in_batches(subject, 0..records, |number| event_of(number / 2, number / 2)).await?;
    while word_filters::build_some(&subject.ledger).await? > 0 {}
    let count = MOST_SINGLE_EVENTS.min(records / 10);
    let rate = async |first: u64, event: &dyn Fn(u64) -> String| {
        load::one_by_one(subject, first..first + count, event).await.map(Figure::Rate)
    };
    let known = rate(0, &|pair| event_of(pair, pair)).await?;
    let new_sender = rate(records, &|pair| event_of(pair, count + pair - records)).await?;
    let work = format!("Events from new persons among {records}, beside those from known ones");
    Row::new(work, new_sender).beside(known).print()?;
    let both_new = rate(2 * records, &|pair| event_of(pair, pair)).await?;
    Row::new("… each also about a new affected person", both_new).beside(known).print()?;
    print_peak_memory(subject)?;
    erase(subject, &format!("one person among {records} records"), ["--person", &address_of(records / 2)]).await?;
    erase(subject, &format!("one record among {records}"), ["--record", &(records / 3).to_string()]).await?;
    report(subject, records).await
}

async fn erase(subject: &Subject, what: &str, [option, value]: [&str; 2]) -> Result<()> {
    let other = add_system(&subject.ledger, &format!("beside{option}")).await?;
    let mut command = subject.command()?;
    command.args(["erase", "--system", SYSTEM, "--reason", "A benchmark", option, value]);
    let mut time = Duration::ZERO;
    let erase = async { process::measure(&mut command).await.map(|(taken, _)| time = taken) };
    let longest = load::longest_write_during(subject, &other, erase).await?;
    Row::new(format!("Erasing {what}"), Figure::Time(time)).print()?;
    Row::new("… the longest write to another system meanwhile", Figure::Time(longest)).print()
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
