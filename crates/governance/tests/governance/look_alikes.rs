//! Erases one of many people who look alike, and compares every stored part with what it was.

use std::collections::BTreeSet;

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};
use whosent_evidence::PartName::{self, About, Detail, Digest, Person, Summary};
use whosent_governance::{Erasing, erasure};
use whosent_identity::Viewer;

use crate::{contents::*, support::*};

const EVENTS: usize = 60;

/// A subject, an issuer and a name.
type Someone = (&'static str, Option<&'static str>, &'static str);

const SENDERS: [Someone; 10] = [
    ("kim@corp.example", None, "Kim Larsen"),
    ("alex.kim@corp.example", None, "Alex Kim"),
    ("kim@corp.example.org", None, "Kim Larsen"),
    ("kim+ops@corp.example", None, "Kim"),
    ("1001", Some("https://one.example"), "Kim Larsen-Berg"),
    ("1001", Some("https://other.example"), "Larsen, Kim"),
    ("10011", None, "delete"),
    ("kim", None, "search"),
    ("Kim", None, "Kim Larsen"),
    ("u-7", None, "delete_record"),
];
const AFFECTED: [Someone; 4] = [
    ("customer-7", None, "Kim Larsen"),
    ("customer-77", None, "Kim Larsen"),
    ("customer-7", Some("https://shop.example"), "Alex Kim"),
    ("a.kim@corp.example", None, "Alex Kim"),
];

/// An event, and what an erasure must know of it.
struct Planned {
    event: Value,
    sender: Option<Someone>,
    about: Vec<Someone>,
    /// Whose subject its text holds.
    mentioned: Option<Someone>,
}

fn as_json((subject, issuer, name): Someone) -> Value {
    json!({"subject": subject, "issuer": issuer, "name": name})
}

/// A call, and sometimes a result that names nobody.
fn plan(random: &mut StdRng, number: usize, sender: Option<Someone>, about: Vec<Someone>) -> Vec<Planned> {
    let everyone = [&SENDERS[..], &AFFECTED].concat();
    let mentioned = *everyone.choose(random).unwrap();
    let named = everyone.choose(random).unwrap().2;
    let session = format!("s{}", random.random_range(0..5));
    let call_id = format!("c{number}");
    let call = json!({"kind": "tool_call", "session": session, "call_id": call_id, "person": sender.map(as_json),
        "about": Vec::from_iter(about.iter().copied().map(as_json)), "tool": (["delete_record", "search", "kim"].choose(random)),
        "text": format!("Tell {named} about ({})", mentioned.0), "arguments": {"to": mentioned.0}});
    let result =
        json!({"kind": "tool_result", "session": session, "call_id": call_id, "text": "Done", "result": number});
    let mut both = vec![Planned { event: call, sender, about: about.clone(), mentioned: Some(mentioned) }];
    both.extend(random.random_bool(0.5).then_some(Planned { event: result, sender, about, mentioned: None }));
    if random.random_bool(0.3) {
        both.reverse();
    }
    both
}

fn parts_of(person: Someone, planned: &Planned) -> Vec<PartName> {
    let mut parts = Vec::new();
    if planned.sender == Some(person) {
        parts.extend([Person, Summary, Digest, Detail]);
    }
    if planned.about.contains(&person) {
        parts.extend([Summary, Digest, Detail]);
        parts.extend((planned.about.len() == 1).then_some(About));
    }
    // The summary has the address masked.
    parts.extend((planned.mentioned == Some(person) && person.0.contains('@')).then_some(Detail));
    parts
}

async fn erasing_one_takes_all_their_parts_and_no_other(database: Database) {
    for (seed, &person) in SENDERS.iter().chain(&AFFECTED).enumerate() {
        let world = World::new(database.as_ref().and_then(|_| whosent_testkit::postgres_database())).await;
        world.change_policy(|policy| policy.keeps_arguments = true).await;
        let mut random = StdRng::seed_from_u64(seed as u64);
        let mut plans = Vec::new();
        for number in 0..EVENTS {
            // The first events see to it that everyone is on record.
            let sender =
                SENDERS.get(number).or(SENDERS.choose(&mut random).filter(|_| random.random_bool(0.9))).copied();
            let count = [0, 0, 1, 1, 2].choose(&mut random).unwrap();
            let about = AFFECTED
                .get(number)
                .map_or_else(|| AFFECTED.sample(&mut random, *count).copied().collect(), |&one| vec![one]);
            plans.extend(plan(&mut random, number, sender, about));
        }
        let mut theirs = BTreeSet::new();
        for batch in plans.chunks(7) {
            let receipts = world.send(batch.iter().map(|planned| planned.event.clone()).collect()).await;
            for (planned, receipt) in batch.iter().zip(receipts) {
                theirs.extend(parts_of(person, planned).into_iter().map(|part| (receipt.index, part)));
            }
        }
        let mut expected = stored_parts(&world).await;
        let size = world.size().await;
        let all = expected.len();
        expected.retain(|key, _| !theirs.contains(key));
        assert!(expected.len() < all);

        let erasing = Erasing::Person { subject: person.0.into(), issuer: Some(person.1.unwrap_or("none").into()) };
        assert!(
            erasure::erase(&world.ledger, &Viewer::operator(), SYSTEM, erasing, "Asked").await.unwrap().is_complete
        );
        let mut left = stored_parts(&world).await;
        left.retain(|(index, _), _| *index < size);
        let keys =
            |parts: &std::collections::BTreeMap<(u64, PartName), Vec<u8>>| BTreeSet::from_iter(parts.keys().copied());
        let wanted = keys(&expected);
        let found = keys(&left);
        let taken = Vec::from_iter(wanted.difference(&found));
        let spared = Vec::from_iter(found.difference(&wanted));
        assert!(left == expected, "{person:?}: wrongly taken {taken:?}, wrongly left {spared:?}");
        assert_eq!(world.faults().await, []);
    }
}

whosent_testkit::on_both_engines!(erasing_one_takes_all_their_parts_and_no_other);
