//! What a search finds, what it must not, and what is left of its index after a removal.

use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};
use sqlx::Row;
use whosent_analysis::findings::{Rule, Status};
use whosent_evidence::PartName;
use whosent_governance::{
    Filter, TextOf,
    findings::{
        self,
        rules::{self, TeamRule},
    },
    holds,
    read::{
        access,
        search::Search,
        texts,
        touched::{Name, Node},
    },
    retention, saved_searches,
};
use whosent_identity::{HeldRole, Role, Viewer};
use whosent_log::{Error, check, search::index};
use whosent_testkit::on_both_engines;

use crate::support::*;

on_both_engines!(
    words_are_found_as_people_type_them_with_the_index_and_without,
    a_word_that_most_records_have_still_counts_beside_a_rare_one,
    the_index_proposes_no_record_that_has_a_terms_words_in_different_fields,
    pages_over_several_systems_have_each_match_once_and_in_order,
    nothing_is_found_that_the_reader_may_not_read,
    what_is_erased_or_expires_leaves_the_index,
    check_notices_a_record_that_was_hidden_from_search,
    a_teams_rule_opens_a_finding_at_its_threshold,
);

async fn build_index(world: &World) {
    while index::build_some(&world.ledger).await.unwrap() > 0 {}
}

fn search<'a>(system: Option<&'a str>, filter: &'a Filter) -> Search<'a> {
    Search { system, filter, with_text: false, after: None, limit: 1000 }
}

/// What agents did, the oldest first.
async fn found(world: &World, by: &Viewer, words: &str) -> Vec<u64> {
    let filter = filter(&[("q", words)]);
    let records = search(None, &filter).run(&world.ledger, by).await.unwrap().records.into_iter().rev();
    let sourced = records.filter(|(_, record)| record.header.known_kind().unwrap().is_sourced());
    sourced.map(|(_, record)| record.header.index).collect()
}

fn pairs(all: &[(&str, &str)]) -> Vec<(String, String)> {
    all.iter().map(|&(name, value)| (name.into(), value.into())).collect()
}

async fn words_are_found_as_people_type_them_with_the_index_and_without(database: Database) {
    let world = World::new(database).await;
    let joerg = json!({"subject": "u-17", "name": "Jörg Łęcki"});
    let refund = world
        .add(json!({"kind": "tool_call", "tool": "issueRefund", "resource": "accounts/4711/cards", "person": joerg}))
        .await;
    let prompt = world
        .add(
            json!({"kind": "prompt", "session": "run-7", "text": "Look into CASE-2026-0042 at the Café in der Straße"}),
        )
        .await;
    let id = "9f86d081884c7d659a2feaa0c55ad015";
    let reply = world
        .add(json!({"kind": "reply", "id": id, "session": "run-77", "text": "Refunded case0043. 退款已完成. ΟΔΟΣ"}))
        .await;
    let cases: [(&str, &[u64]); 22] = [
        ("accounts/", &[refund]),
        ("ACCOUNTS/4711", &[refund]),
        ("accounts/cards", &[]),
        ("accounts cards", &[refund]),
        ("jorg", &[refund]),
        ("LECKI refund", &[refund]),
        ("issuerefund", &[refund]),
        ("refund", &[refund, reply]),
        ("“refund”", &[refund]),
        ("fund", &[]),
        ("case-2026-0042", &[prompt]),
        (" 0042\u{a0}", &[prompt]),
        ("0043", &[reply]),
        ("cafe\u{301} STRASSE", &[prompt]),
        ("\"the cafe", &[prompt]),
        ("\"cafe the\"", &[]),
        ("run-7", &[prompt]),
        (&id[..9], &[reply]),
        ("9f86d081884c7d659a2feaa0c55ad016", &[]),
        ("退款", &[reply]),
        ("οδοσ", &[reply]),
        ("refund* OR (NOT 'x') & ! :*", &[]),
    ];
    for is_indexed in [false, true] {
        for (words, expected) in cases {
            assert_eq!(found(&world, &Viewer::operator(), words).await, expected, "{words}, indexed: {is_indexed}");
        }
        build_index(&world).await;
    }
    assert_eq!(world.faults().await, []);
    for refused in ["*** /", &"a ".repeat(300)] {
        assert_refused!(Filter::default().set("q", refused, chrono_tz::UTC), Error::Invalid(_));
    }

    let reader = world.reader().await;
    let refunds = filter(&[("q", "refund"), ("kind", "action")]);
    assert_eq!((listed(&reader, &refunds).await, reader.count(&refunds).await.unwrap()), (vec![refund], 1));
    assert_eq!(indexes(&exported(&reader, filter(&[("q", "zelda 0042")]), false).await.unwrap()), [0; 0]);
    assert_eq!(indexes(&exported(&reader, filter(&[("q", "cafe")]), false).await.unwrap()), [prompt]);
    assert!(
        world.sentences("export").await.iter().all(|text| text.contains("with some words") && !text.contains("zelda"))
    );
}

async fn a_word_that_most_records_have_still_counts_beside_a_rare_one(database: Database) {
    let world = World::new(database).await;
    let call = |tool: &str, resource: &str| json!({"kind": "tool_call", "tool": tool, "resource": resource});
    let rare = [call("lookup", "zeppelin"), call("delete", "zeppelin"), call("lookups", "zeppelins")];
    world.send(rare.into_iter().chain(vec![call("lookup", "airship"); 2010]).collect()).await;
    build_index(&world).await;
    assert_eq!(found(&world, &Viewer::operator(), "lookup zeppelin").await, [1, 3]);
    assert_eq!(found(&world, &Viewer::operator(), "lookup airship").await.len(), 1000);
}

async fn the_index_proposes_no_record_that_has_a_terms_words_in_different_fields(database: Database) {
    let world = World::new(database).await;
    let call =
        |number: u32| json!({"kind": "tool_call", "tool": "tool_8", "resource": format!("customers/c-{number}")});
    world.send((1..100).map(call).collect()).await;
    build_index(&world).await;
    let head = whosent_log::heads::named(&world.ledger, SYSTEM).await.unwrap();
    let among = index::candidates(&world.ledger, &head, &"customers/c-8".parse().unwrap(), true).await.unwrap();
    let query = whosent_store::search::Query {
        log: head.id,
        size: head.checkpoint.size,
        periods: vec![whosent_evidence::Period::ALL],
        senders: None,
        persons: Default::default(),
        conditions: Default::default(),
        among: Some(among),
    };
    let mut proposed = Vec::new();
    let mut connection = world.ledger.connection().await.unwrap();
    whosent_store::records::lists::each_index(&mut connection, &query, 0, |index| proposed.push(index)).await.unwrap();
    // The codes are keyed, and two words share one by a chance of one in 32,768.
    assert!(proposed.contains(&8) && proposed.len() <= 2, "{proposed:?}");
}

async fn pages_over_several_systems_have_each_match_once_and_in_order(database: Database) {
    let world = World::new(database).await;
    let other = world.add_system("archive").await;
    world.set_clock("2026-01-02");
    let mut random = StdRng::seed_from_u64(20);
    let mut expected = Vec::new();
    // More than are fetched at once, at few distinct times, and with the last round not indexed.
    for size in [2300, 150] {
        build_index(&world).await;
        for (system, source) in [(SYSTEM, &world.source), ("archive", &other)] {
            let drawn = Vec::from_iter((0..size).map(|_| (random.random_range(10..14), random.random_ratio(1, 9))));
            let event = |&(hour, is_match): &(u32, bool)| {
                let text = if is_match { "red green" } else { "green red" };
                json!({"kind": "reply", "text": text, "time": format!("2026-01-01T{hour}:00:00Z")})
            };
            let receipts = world.send_from(source, Value::from_iter(drawn.iter().map(event))).await.unwrap();
            let matches = drawn.iter().zip(receipts).filter(|((_, is_match), _)| *is_match);
            expected.extend(matches.map(|(&(hour, _), receipt)| (hour, system.to_owned(), receipt.index)));
        }
    }
    expected.sort();
    let expected = Vec::from_iter(expected.into_iter().rev().map(|(_, system, index)| (system, index)));
    let filter = filter(&[("q", "red-green")]);
    for system in [None, Some("archive")] {
        let (mut all, mut cursor) = (Vec::new(), None::<String>);
        loop {
            let after = cursor.map(|cursor| cursor.parse().unwrap());
            let page = Search { after, limit: 97, ..search(system, &filter) }
                .run(&world.ledger, &Viewer::operator())
                .await
                .unwrap();
            all.extend(page.records.into_iter().map(|(system, record)| (system, record.header.index)));
            cursor = page.next.map(|next| next.to_string());
            if cursor.is_none() {
                break;
            }
        }
        let own = expected.iter().filter(|(own, _)| system.is_none_or(|system| system == own));
        assert_eq!(all, Vec::from_iter(own.cloned()));
    }
}

async fn nothing_is_found_that_the_reader_may_not_read(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let other = world.add_system("archive").await;
    let event = |name: &str, session: &str| {
        let person =
            json!({"subject": format!("{}@corp.example", name.to_lowercase()), "name": format!("{name} Vexley")});
        json!({"kind": "tool_call", "tool": "lookup", "session": session, "person": person, "text": "has lupus", "arguments": {"x": "guarded"}})
    };
    world.send_from(&other, event("Nobody", "elsewhere")).await.unwrap();
    let early = world.add(event("Odile", "s")).await;
    world.set_clock("2026-03-01");
    let late = world.add(event("Quilla", "t")).await;
    let auditor = world.viewer("auditor", &[role(Role::Auditor)]).await;
    let guest = world.viewer("guest", &[role_for(Role::Auditor, period("2026-02-01", "2026-04-01"))]).await;
    let admin = world.viewer("admin", &[HeldRole::everywhere(Role::Admin)]).await;
    let dpo = world.viewer("dpo", &[role(Role::Compliance)]).await;
    build_index(&world).await;
    assert_eq!(found(&world, &auditor, "lupus").await, [early, late]);
    assert_eq!(found(&world, &guest, "lupus").await, [late]);
    assert_eq!([found(&world, &admin, "lookup").await, found(&world, &auditor, "guarded").await], [[0; 0]; 2]);
    assert_refused!(
        search(Some("archive"), &filter(&[("q", "lookup")])).run(ledger, &auditor).await,
        Error::NotFound(_)
    );
    assert_refused!(search(None, &filter(&[("person", "odile")])).run(ledger, &auditor).await, Error::Invalid(_));

    assert_eq!(found(&world, &auditor, "corp.example").await, [early, late]);
    assert_eq!(world.sentences("access").await, [""; 0], "no word was a name");
    assert_eq!(found(&world, &auditor, "odile@corp.example").await, [early]);
    assert_eq!(found(&world, &auditor, "odi").await, [early]);
    assert_eq!(world.sentences("access").await, ["The account holder looked up the person odile@corp.example."]);

    holds::restrict(ledger, &dpo, SYSTEM, "quilla@corp.example".into(), "Contested", time("2030-01-01")).await.unwrap();
    assert_eq!([found(&world, &auditor, "vexley").await, found(&world, &auditor, "lupus").await], [[early]; 2]);

    world.change_policy(|policy| policy.is_high_risk = true).await;
    let lupus = filter(&[("q", "lupus")]);
    let reader = access::reader(ledger, &auditor, SYSTEM).await.unwrap();
    let closed = search(None, &lupus).run(ledger, &auditor).await.unwrap();
    assert_eq!((closed.records.len(), closed.closed.len(), reader.count(&lupus).await.unwrap()), (0, 1, 0));
    assert_eq!(exported(&reader, lupus.clone(), false).await.unwrap().len(), 0);
    assert!(reader.has_news(lupus.clone(), 0).await.unwrap());
    assert_eq!(indexes(&exported(&reader, lupus.clone(), true).await.unwrap()), [early]);
    for (words, deed) in [("lupus", "opened the text of 1 record: 1."), ("gout", "found nothing.")] {
        let filter = filter(&[("q", words)]);
        Search { with_text: true, ..search(Some(SYSTEM), &filter) }.run(ledger, &auditor).await.unwrap();
        let last = world.sentences("access").await.pop().unwrap();
        assert_eq!(last, format!("The account holder searched the closed text, and {deed}"));
    }
    texts::open_text(ledger, &auditor, SYSTEM, TextOf::Session("s".into())).await.unwrap();
    assert_eq!((found(&world, &auditor, "lupus").await, found(&world, &dpo, "lupus").await), (vec![early], vec![]));
}

/// Each code of that record.
async fn codes(world: &World, index: u64) -> Vec<String> {
    let log = format!("(SELECT id FROM logs WHERE name = '{SYSTEM}')");
    let select = match world.database {
        Some(_) => format!(
            "SELECT array_to_string(tsvector_to_array(codes), ' ') FROM search_index WHERE log = {log} AND idx = {index}"
        ),
        None => format!("SELECT CAST(codes AS TEXT) FROM search_index WHERE rowid = ({log} << 40) + {index}"),
    };
    world.sql(&select).await[0].get::<String, _>(0).split_whitespace().map(Into::into).collect()
}

async fn what_is_erased_or_expires_leaves_the_index(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let filler = || Value::from_iter((0..300).map(|n| json!({"kind": "reply", "text": format!("filler number{n}")})));
    world.send(filler()).await;
    let person = json!({"subject": "u-9", "issuer": "https://id.example", "name": "Wilhelmina Quackenbusch"});
    let hers = world
        .add(json!({"kind": "tool_call", "tool": "reimbursement", "person": person, "text": "electroencephalogram"}))
        .await;
    let other = world.add(json!({"kind": "tool_call", "tool": "reimbursement", "text": "otorhinolaryngology"})).await;
    world.send(filler()).await;
    build_index(&world).await;
    let auditor = world.viewer("auditor", &[role(Role::Auditor)]).await;
    for (name, words) in [("Her", "wilhelmina"), ("Money", "reimbursement")] {
        saved_searches::save(ledger, &auditor, name, pairs(&[("q", words)])).await.unwrap();
    }
    saved_searches::save(ledger, &auditor, "Elsewhere", pairs(&[("q", "wilhelmina"), ("system", "other")]))
        .await
        .unwrap();
    assert_eq!(found(&world, &auditor, "wilhelmina").await, [hers]);
    // The index shortens a code by what it shares with the one before, so only its end is sure to stand there.
    let is_in_files = |code: &String| {
        let grep = std::process::Command::new("grep")
            .args(["-rqa", &code[code.len() - 7..]])
            .arg(world.folder.path())
            .status();
        grep.unwrap().success()
    };
    let lost_since = async |index: u64, before: Vec<String>| {
        let now = codes(&world, index).await;
        Vec::from_iter(before.into_iter().filter(|code| code.len() > 11 && !now.contains(code)))
    };
    let before = codes(&world, hers).await;
    assert!(world.database.is_some() || before.iter().filter(|code| code.len() > 11).all(is_in_files));

    assert!(world.erase_person("u-9").await.unwrap().is_complete);
    let lost = lost_since(hers, before).await;
    assert_eq!(lost.len(), 3, "two names and the text");
    assert!(!lost.iter().any(is_in_files));
    assert_eq!(found(&world, &auditor, "reimbursement").await, [hers, other]);
    assert_eq!(world.sentences("access").await, [""; 0], "the look at her has lost its sentence");
    let saved = saved_searches::list(ledger, &auditor).await.unwrap();
    assert_eq!(Vec::from_iter(saved.iter().map(|one| one.name.as_str())), ["Money", "Elsewhere"]);

    let before = codes(&world, other).await;
    world
        .change_policy(|policy| *policy = policy.clone().with_term(PartName::Summary, "200 days".parse().unwrap()))
        .await;
    world.set_clock("2026-12-01");
    retention::run(ledger, false).await.unwrap();
    let lost = lost_since(other, before).await;
    assert!(ledger.database().empty_write_ahead_log().await.unwrap());
    assert_eq!((lost.len(), lost.iter().any(is_in_files)), (1, false));
    assert_eq!(world.faults().await, []);
}

async fn check_notices_a_record_that_was_hidden_from_search(database: Database) {
    let world = World::new(database).await;
    let index = world.add(json!({"kind": "tool_call", "tool": "exfiltrate"})).await;
    build_index(&world).await;
    let own = if world.database.is_some() { "idx" } else { "rowid & 1023" };
    world.sql(&format!("DELETE FROM search_index WHERE {own} = {index}")).await;
    assert_eq!(found(&world, &Viewer::operator(), "exfiltrate").await, [0; 0]);
    let fault = world.faults().await.pop().unwrap();
    assert_eq!((fault.index, fault.message.as_str()), (Some(index), "the search index differs from its words"));

    let finding_after_check = async || {
        findings::checks::note(&world.ledger, &check::run(&world.ledger, |_, _| ()).await.unwrap()).await.unwrap();
        findings::scan::run(&world.ledger).await.unwrap();
        let all = findings::list(&world.reader().await).await.unwrap();
        all.into_iter().find(|(_, one)| one.rule == Rule::FailedCheck).map(|(_, one)| (one.status, one.seen.examples))
    };
    assert_eq!(finding_after_check().await, Some((Status::Open, vec![index])));
    world.sql("DELETE FROM search_marks").await;
    world.sql("DELETE FROM search_index").await;
    build_index(&world).await;
    assert_eq!(finding_after_check().await, Some((Status::Closed, vec![index])));
}

async fn a_teams_rule_opens_a_finding_at_its_threshold(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let call = |resource: &str| json!({"kind": "tool_call", "tool": "read", "resource": resource, "text": "secretly", "person": {"subject": "u-1", "name": "Ottoline Payroll"}});
    world.change_policy(|policy| policy.is_high_risk = true).await;
    world.send(call("news")).await;
    let responder = world.viewer("responder", &[role(Role::Responder)]).await;
    let auditor = world.viewer("auditor", &[role(Role::Auditor)]).await;
    let rule =
        |name: &str, terms| TeamRule { system: SYSTEM.into(), name: name.into(), pairs: pairs(terms), threshold: 3 };
    let wages = rule("Wages", &[("q", "payroll"), ("tool", "read")]);
    assert_refused!(rules::add(ledger, &auditor, wages.clone()).await, Error::Forbidden(_));
    for terms in [&[("person", "u-1")][..], &[("q", "Ottoline Payroll")], &[]] {
        assert_refused!(rules::add(ledger, &responder, rule("Her", terms)).await, Error::Invalid(_));
    }
    rules::add(ledger, &responder, wages.clone()).await.unwrap();
    rules::add(ledger, &responder, rule("Closed text", &[("q", "secretly")])).await.unwrap();
    assert_refused!(rules::add(ledger, &responder, wages).await, Error::Conflict(_));
    let counts = async || {
        findings::scan::run(ledger).await.unwrap();
        let reader = world.reader().await;
        let mut counts = Vec::new();
        for (_, finding) in findings::list(&reader).await.unwrap().iter().filter(|(_, one)| one.rule == Rule::TeamRule)
        {
            counts.push((findings::subject(&reader, finding).await.unwrap().unwrap_or_default(), finding.seen.count));
        }
        counts
    };
    world.send(json!([call("payrolls/1"), call("payrolls/2"), call("news")])).await;
    assert_eq!(counts().await, [], "neither a name nor closed text counts");
    world.set_clock("2026-01-02");
    world.send(json!([call("payrolls/1"), call("payrolls/2")])).await;
    assert_eq!(counts().await, [], "each day counts for itself");
    world.send(json!([call("payrolls/3"), call("payrolls/4")])).await;
    assert_eq!(counts().await, [("Wages".into(), 4)]);
    rules::remove(ledger, &responder, SYSTEM, "Wages").await.unwrap();
    world.send(call("payrolls/5")).await;
    assert_eq!(counts().await, [(String::new(), 4)]);
    assert!(world.sentences("setting").await.iter().all(|text| !text.contains("payroll")));

    let failures = rule("Failures", &[("kind", "action"), ("outcome", "error")]);
    rules::add(ledger, &responder, TeamRule { threshold: 1, ..failures }).await.unwrap();
    world.send(json!({"kind": "tool_call", "call_id": "slow"})).await;
    assert_eq!(counts().await.len(), 1);
    for text in ["It failed", "It failed for good"] {
        world.send(json!({"kind": "tool_result", "call_id": "slow", "outcome": "error", "text": text})).await;
        assert_eq!(counts().await[0], ("Failures".into(), 1), "a call counts once, when its outcome comes");
    }
}

#[tokio::test]
async fn the_graph_counts_every_action_once_in_each_column() {
    let world = World::new(None).await;
    let call = |n: usize| {
        let person = json!({"subject": if n < 9 { "ada" } else { "bo" }});
        json!({"kind": "tool_call", "person": person, "agents": ["planner", "reader"], "tool": "read", "resource": format!("file/{}", n.max(1))})
    };
    world.send(Value::from_iter((0..14).map(call))).await;
    world.send(json!([{"kind": "tool_call", "agents": ["planner"], "tool": "list"}, {"kind": "reply", "agents": ["planner"]}])).await;
    let graph = world.reader().await.touched(&filter(&[("agent", "planner")])).await.unwrap();
    let brief = |node: &Node| match &node.name {
        Name::Known { label, .. } => format!("{label} {}", node.actions),
        other => format!("{other:?} {}", node.actions),
    };
    let [persons, agents, _, resources] = graph.columns.map(|column| Vec::from_iter(column.iter().map(brief)));
    assert_eq!([persons, agents].concat(), ["ada 9", "bo 5", "Absent 1", "reader 14", "planner 1"]);
    assert_eq!((resources.len(), resources[0].as_str(), resources[9].as_str()), (10, "file/1 2", "Others(5) 5"));
    assert_eq!(Vec::from_iter(graph.edges[0].clone()), [((0, 0), 9), ((1, 0), 5), ((2, 1), 1)]);
}
