//! Erasure, holds, grants and exports go by who a person is, and never by what they are called.

use serde_json::{Value, json};
use whosent_evidence::{PartName, Period, verify::Coverage};
use whosent_governance::{
    BundleOptions, Decisions, Erasing, Extent, IncidentStep, PersonQuery, Postponed, Rules, aliases,
    erasure::{self, candidates},
    grants, holds, incidents, opening, person_search, retention,
};
use whosent_identity::{Role, Viewer};
use whosent_log::{Error, Term};

use crate::{contents::*, support::*};

const WHOLE: &str = "detail facts person summary";

fn said(subject: &str, name: &str, text: &str) -> Value {
    json!({"kind": "prompt", "person": {"subject": subject, "name": name}, "text": text, "note": "kept"})
}

fn at(subject: &str, issuer: &str) -> Value {
    json!({"kind": "prompt", "person": {"subject": subject, "issuer": issuer}, "text": "t", "note": "kept"})
}

fn identity(subject: &str) -> (String, Option<String>) {
    (subject.into(), None)
}

async fn a_name_neither_masks_nor_erases_anothers_tool(database: Database) {
    let world = World::new(database).await;
    let call = json!({"kind": "tool_call", "person": {"subject": "bob"}, "tool": "delete_record", "agents": ["delete"],
        "model": "delete", "resource": "rows/delete", "text": "delete the row"});
    let before = world.add(call.clone()).await;
    world.add(said("mallory", "delete", "Hello")).await;
    let after = world.add(call).await;
    let stored = stored_parts(&world).await;
    world.erase_person("mallory").await.unwrap();
    let left = stored_parts(&world).await;
    for index in [before, after] {
        let record = world.record(index).await;
        let facts = record.facts.clone().unwrap();
        assert_eq!(
            (facts.tool.unwrap(), facts.agents, facts.model.unwrap()),
            ("delete_record".into(), vec!["delete".into()], "delete".into())
        );
        assert_eq!(record.summary.as_ref().unwrap().text, "delete the row");
        assert!(stored.iter().filter(|((own, _), _)| *own == index).all(|(key, bytes)| left.get(key) == Some(bytes)));
    }
}

#[tokio::test]
async fn not_even_a_real_name_masks_anothers_agent() {
    let world = World::new(None).await;
    world.add(said("u-1", "Claude Martin", "Hello")).await;
    let call = json!({"kind": "tool_call", "person": {"subject": "bob"}, "tool": "ask Claude Martin", "agents": ["Claude Martin"], "text": "For Claude Martin"});
    let index = world.add(call).await;
    world.erase_person("u-1").await.unwrap();
    let record = world.record(index).await;
    let facts = record.facts.clone().unwrap();
    assert_eq!((facts.tool.unwrap(), facts.agents), ("ask Claude Martin".into(), vec!["Claude Martin".into()]));
    assert_eq!(record.summary.as_ref().unwrap().text, "For [name]");
}

async fn a_longer_address_and_a_namesake_stay_whole(database: Database) {
    let world = World::new(database).await;
    let own = world.add(said("kim@corp.example", "Kim Larsen", "Mine")).await;
    let longer = world.add(said("alex.kim@corp.example", "Alex Kim", "I am alex.kim@corp.example")).await;
    let namesake = world.add(said("k.larsen@corp.example", "Kim Larsen", "I am Kim Larsen")).await;
    let addressing = world.add(said("bob", "Bob", "Write to <KIM@corp.example>.")).await;
    let erased = world.erase_person("kim@corp.example").await.unwrap();
    assert_eq!((erased.records, erased.candidates, erased.is_complete), (2, 1, true));
    assert!(erased.in_words().iter().any(|line| line.contains("only match by a name")), "{erased:?}");
    let parts = [own, longer, namesake, addressing].map(|index| world.parts_of(index));
    assert_eq!(futures::future::join_all(parts).await, ["facts", WHOLE, WHOLE, "facts person summary"]);
    let later = world.add(said("bob", "Bob", "Ask Kim Larsen")).await;
    assert_eq!(world.record(later).await.summary.as_ref().unwrap().text, "Ask [name]", "the namesake is still known");
    assert_eq!(world.faults().await, []);
}

async fn a_candidate_goes_only_once_it_is_read_and_confirmed(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    world
        .add(json!({"kind": "prompt", "session": "s", "person": {"subject": "u-1", "name": "Quilla Vantongeren"}}))
        .await;
    let hers = world.add(said("bob", "Bob", "Quilla Vantongeren is ill")).await;
    let anothers = world.add(said("bob", "Bob", "The painter Quilla Vantongeren")).await;
    let nameless = world.add(json!({"kind": "reply", "session": "s", "text": "Get well"})).await;
    let request = world.erase_person("u-1").await.unwrap().request;
    let dpo = world.viewer("dpo", &[role(Role::Compliance)]).await;
    let colleague = world.viewer("two", &[role(Role::Compliance)]).await;
    let decisions = || Decisions { erase: vec![hers, nameless], keep: vec![anothers] };
    assert_refused!(candidates::decide(ledger, &dpo, SYSTEM, request, decisions()).await, Error::Conflict(_));
    let auditor = world.viewer("auditor", &[role(Role::Auditor), role(Role::Responder)]).await;
    assert_refused!(candidates::read(ledger, &auditor, SYSTEM, request).await, Error::Forbidden(_));

    let read = candidates::read(ledger, &dpo, SYSTEM, request).await.unwrap();
    assert_eq!(
        Vec::from_iter(read.iter().map(|one| (one.record.header.index, one.is_by_name))),
        [(hers, true), (anothers, true), (nameless, false)]
    );
    assert!(
        matches!(&read[0].excerpts[..], [(PartName::Detail, Some(text))] if text.contains("Quilla Vantongeren is ill"))
    );
    assert!(world.sentences("access").await[0].contains("read excerpts of the records"));
    assert_refused!(candidates::decide(ledger, &colleague, SYSTEM, request, decisions()).await, Error::Conflict(_));
    assert!(candidates::decide(ledger, &dpo, SYSTEM, request, decisions()).await.unwrap().unwrap().is_complete);
    assert_eq!(
        [world.parts_of(hers).await, world.parts_of(anothers).await, world.parts_of(nameless).await],
        ["facts person summary", WHOLE, "facts"]
    );
    assert_eq!(candidates::waiting(ledger, &dpo, SYSTEM).await.unwrap(), []);
    assert_eq!(world.faults().await, []);
}

async fn a_nameless_result_goes_with_its_call(database: Database) {
    let world = World::new(database).await;
    world.change_policy(|policy| policy.keeps_arguments = true).await;
    let call = |subject: &str, id: &str| json!({"kind": "tool_call", "session": "s", "call_id": id, "person": {"subject": subject}});
    let result = |id: &str| json!({"kind": "tool_result", "session": "s", "call_id": id, "text": "Found", "result": format!("rows of {id}")});
    // One result comes after its call, and one before.
    let sent = world
        .send(json!([call("ada", "a"), result("a"), result("b"), call("ada", "b"), call("bob", "c"), result("c")]))
        .await;
    let index = |place: usize| sent[place].index;
    let hers = exported(&world.reader().await, filter(&[("person", "ada")]), false).await.unwrap();
    assert_eq!(indexes(&hers), [0, 1, 2, 3].map(index));
    let responder = world.viewer("rae", &[role(Role::Responder)]).await;
    world.break_glass(&responder, Extent::Person("ada".into())).await.unwrap();
    for place in [1, 2] {
        assert!(
            opening::open_record(&world.ledger, &responder, SYSTEM, index(place)).await.unwrap().into_parts()["detail"]
                .data
                .contains("rows of")
        );
    }
    assert_refused!(opening::open_record(&world.ledger, &responder, SYSTEM, index(5)).await, Error::Forbidden(_));
    world.erase_person("ada").await.unwrap();
    let left = everything(&world).await;
    assert!(!left.contains("rows of a") && !left.contains("rows of b") && left.contains("rows of c"));
    assert_eq!(world.faults().await, []);
}

async fn an_address_is_one_in_any_case_and_another_subject_is_pointed_out(database: Database) {
    let world = World::new(database).await;
    let sent = world
        .send(json!([
            said("Ada@Example.com", "A", "t"),
            said("ADA@example.com", "A", "t"),
            said("u7Xq", "B", "t"),
            said("U7xQ", "C", "t")
        ]))
        .await;
    assert_eq!(listed(&world.reader().await, &filter(&[("person", "ada@example.com")])).await.len(), 2);
    assert_eq!(world.erase_person("ada@example.com").await.unwrap().records, 3, "two of hers, and the look at her");
    assert!(!everything(&world).await.contains("ada@example.com"));
    assert!(world.erase_person("u7xq").await.unwrap_err().to_string().contains("did you mean U7xQ or u7Xq?"));
    assert!(world.erase_person("u7Xq").await.unwrap().remains[0].contains("U7xQ"));
    assert_eq!(world.parts_of(sent[3].index).await, WHOLE);
}

async fn a_subject_that_two_issuers_have_needs_a_choice(database: Database) {
    let world = World::new(database).await;
    let operator = Viewer::operator();
    let one = world.add(at("1001", "https://one.example")).await;
    let other = world.add(at("1001", "https://other.example")).await;
    let reader = world.reader().await;
    let refusal = exported(&reader, filter(&[("person", "1001")]), false).await.unwrap_err().to_string();
    assert!(refusal.contains("https://one.example and https://other.example"), "{refusal}");
    for (issuer, index) in [("https://one.example", one), ("https://other.example", other)] {
        let chosen = filter(&[("person", "1001"), ("issuer", issuer)]);
        assert_eq!(indexes(&exported(&reader, chosen, false).await.unwrap()), [index]);
    }
    let responder = world.viewer("rae", &[role(Role::Responder)]).await;
    assert_refused!(world.break_glass(&responder, Extent::Person("1001".into())).await, Error::Invalid(_));
    let first = PersonQuery { subject: "1001".into(), issuer: Some("https://one.example".into()) };
    world.break_glass(&responder, Extent::Person(first.clone())).await.unwrap();
    opening::open_record(&world.ledger, &responder, SYSTEM, one).await.unwrap();
    assert_refused!(opening::open_record(&world.ledger, &responder, SYSTEM, other).await, Error::Forbidden(_));
    assert_eq!(person_search::find(&world.ledger, &operator, &"1001".into()).await.unwrap().len(), 2);

    erasure::erase(
        &world.ledger,
        &operator,
        SYSTEM,
        Erasing::Person { subject: first.subject, issuer: first.issuer },
        "Asked",
    )
    .await
    .unwrap();
    let exports = world.sentences("export").await;
    assert!(matches!(&exports[..], [kept] if kept.contains("1001 at https://other.example")), "{exports:?}");
    assert_eq!(world.parts_of(other).await, WHOLE);
}

async fn no_link_or_unlink_changes_a_hold_or_a_grant_unseen(database: Database) {
    let world = World::new(database).await;
    let operator = Viewer::operator();
    let ledger = &world.ledger;
    world.change_policy(|policy| *policy = policy.clone().with_term(PartName::Detail, Term::Days(1))).await;
    let sent = world.send(json!(["ada", "alias", "later", "ceo"].map(|subject| said(subject, "N", "t")))).await;
    aliases::link(ledger, &operator, &identity("ada"), &identity("alias")).await.unwrap();
    holds::place(ledger, &operator, SYSTEM, Extent::Person("ada".into()), "A claim", time("2030-01-01")).await.unwrap();
    let responder = world.viewer("rae", &[role(Role::Responder)]).await;
    world.break_glass(&responder, Extent::Person("ada".into())).await.unwrap();
    assert_eq!(grants::list(ledger, &operator, SYSTEM).await.unwrap()[0].1.aliases(), ["alias"]);

    aliases::link(ledger, &operator, &identity("ada"), &identity("later")).await.unwrap();
    assert!(world.sentences("hold").await[1].contains("extended hold"));
    opening::open_record(ledger, &responder, SYSTEM, sent[1].index).await.unwrap();
    assert_refused!(opening::open_record(ledger, &responder, SYSTEM, sent[2].index).await, Error::Forbidden(_));
    for alias in ["alias", "later"] {
        aliases::unlink(ledger, &operator, &identity(alias)).await.unwrap();
    }
    world.set_clock("2026-02-01");
    retention::run(ledger, false).await.unwrap().pop().unwrap().unwrap();
    let parts = futures::future::join_all(sent.iter().map(|receipt| world.parts_of(receipt.index))).await;
    assert_eq!(parts, [WHOLE, WHOLE, WHOLE, "facts person summary"]);
}

#[tokio::test]
async fn what_is_pinned_to_a_held_incident_is_held() {
    let world = World::new(None).await;
    let operator = Viewer::operator();
    let ledger = &world.ledger;
    let sent = world
        .send(json!(["a", "b", "c"].map(|session| json!({"kind": "prompt", "session": session, "text": "t"}))))
        .await;
    let file = incidents::open(ledger, &operator, SYSTEM, "Leak").await.unwrap();
    let pin = async |step| incidents::change(ledger, &operator, SYSTEM, file, step).await.unwrap();
    let unheld = async || {
        incidents::unheld_pins(
            ledger,
            &operator,
            SYSTEM,
            &incidents::find(ledger, &operator, SYSTEM, file).await.unwrap(),
        )
        .await
        .unwrap()
    };
    pin(IncidentStep::PinSession("a".into())).await;
    assert_eq!(unheld().await, [Extent::Session("a".into())]);
    incidents::hold(ledger, &operator, SYSTEM, file).await.unwrap();
    pin(IncidentStep::PinRecord(sent[1].index)).await;
    assert_eq!(unheld().await, []);
    let erased =
        erasure::erase(ledger, &operator, SYSTEM, Erasing::Records(vec![sent[1].index]), "Asked").await.unwrap();
    let [Postponed::Hold(hold)] = erased.postponed[..] else { panic!("{erased:?}") };
    assert_eq!(erased.records, 0);
    holds::review(ledger, &operator, SYSTEM, hold, None).await.unwrap();
    assert_eq!(unheld().await, [Extent::Session("b".into())]);
}

#[tokio::test]
async fn nobody_erases_their_own_actions_by_any_way() {
    let world = World::new(None).await;
    let operator = Viewer::operator();
    let ledger = &world.ledger;
    let dpo = world.viewer("dpo@corp.example", &[role(Role::Compliance)]).await;
    aliases::link(ledger, &operator, &dpo.person().unwrap().identity(), &identity("laptop-user")).await.unwrap();
    world.add(said("u-1", "Quilla Vantongeren", "t")).await;
    let call = json!({"kind": "tool_call", "session": "s", "call_id": "c", "person": {"subject": "DPO@corp.example"}, "text": "Fire Quilla Vantongeren"});
    let result = json!({"kind": "tool_result", "session": "s", "call_id": "c", "text": "Done"});
    let sent = world
        .send(json!([call, result, at("dpo@corp.example", ledger.installation()), said("laptop-user", "D", "t")]))
        .await;
    for receipt in &sent {
        assert_refused!(
            erasure::erase(ledger, &dpo, SYSTEM, Erasing::Records(vec![receipt.index]), "Mine").await,
            Error::Forbidden(_)
        );
    }
    for subject in ["dpo@corp.example", "laptop-user"] {
        assert_refused!(
            erasure::erase(ledger, &dpo, SYSTEM, Erasing::Person { subject: subject.into(), issuer: None }, "Mine")
                .await,
            Error::Forbidden(_)
        );
        assert_refused!(
            holds::restrict(ledger, &dpo, SYSTEM, subject.into(), "Mine", time("2030-01-01")).await,
            Error::Forbidden(_)
        );
    }
    let request = world.erase_person("u-1").await.unwrap().request;
    candidates::read(ledger, &dpo, SYSTEM, request).await.unwrap();
    let decisions = Decisions { erase: vec![sent[0].index], keep: Vec::new() };
    assert_refused!(candidates::decide(ledger, &dpo, SYSTEM, request, decisions).await, Error::Forbidden(_));
}

async fn history_imported_within_an_auditors_period_shows_only_its_headers(database: Database) {
    let world = World::new(database).await;
    world.set_clock("2026-11-01");
    let march = json!({"kind": "tool_call", "time": "2026-03-05T10:00:00Z", "person": {"subject": "marchperson"}, "tool": "marchtool", "resource": "marchresource"});
    world.send(json!([march, {"kind": "tool_call", "tool": "novembertool"}])).await;
    world.set_clock("2027-01-05");
    let fourth_quarter = period("2026-10-01", "2027-01-01");
    let reader = world.reader_with("guest", &[role_for(Role::Auditor, fourth_quarter)]).await;
    for asked in [fourth_quarter, Period::ALL] {
        let bytes = bundle(
            &reader,
            whosent_governance::Filter { period: asked, ..Default::default() },
            BundleOptions::default(),
        )
        .await;
        let text = String::from_utf8_lossy(&bytes);
        assert!(
            text.contains("novembertool")
                && !["marchperson", "marchtool", "marchresource"].iter().any(|word| text.contains(word)),
            "{text}"
        );
        let coverage = assert_passes(&bytes, pinned(reader.head())).coverage;
        assert!(matches!(coverage, Some(Coverage::Run { withheld_outside: 1, .. })), "{coverage:?}");
    }
}

async fn a_new_pattern_splits_no_running_session(database: Database) {
    let world = World::new(database).await;
    let event = |session: &str| json!({"kind": "tool_call", "session": session});
    world.send(event("case-EMP-123456")).await;
    world
        .change_policy(|policy| {
            policy.rules = Rules { personal_patterns: vec!["EMP-[0-9]{6}".into()], ..Rules::default() }
        })
        .await;
    world.send(json!([event("case-EMP-123456"), event("case-EMP-654321")])).await;
    world.change_policy(|policy| policy.rules = Rules::default()).await;
    world.send(event("case-EMP-654321")).await;
    let sessions = world.reader().await.sessions(&filter(&[]), 0, 10).await.unwrap();
    assert_eq!(Vec::from_iter(sessions.iter().map(|session| session.actions)), [2, 2]);
    assert!(sessions.iter().all(|session| !session.id.contains("654321")));
}

#[tokio::test]
async fn an_erasure_is_complete_only_once_no_reader_keeps_the_bytes() {
    let world = World::new(None).await;
    world.add(said("quilla@leaver.example", "Quilla Vantongeren", "t")).await;
    let mut backup = world.connect().await;
    sqlx::raw_sql("BEGIN; SELECT COUNT(*) FROM records").execute(&mut backup).await.unwrap();
    let erased = world.erase_person("quilla@leaver.example").await.unwrap();
    assert!(erased.is_unfinished && erased.in_words().iter().any(|line| line.contains("not complete yet")));
    assert!(
        files(&world).contains("quilla")
            && world.sentences("erasure").await.iter().all(|text| !text.contains("complete"))
    );
    sqlx::raw_sql("COMMIT").execute(&mut backup).await.unwrap();
    world.set_clock("2026-01-01T00:02:00Z");
    erasure::finish(&world.another_handle().await.unwrap()).await.unwrap();
    assert!(!everything(&world).await.contains("quilla"));
    assert!(world.sentences("erasure").await.pop().unwrap().ends_with("is complete."));
}

async fn an_erased_person_who_is_sent_again_after_a_loss_is_erased_again(database: Database) {
    let mut world = World::new(database).await;
    let backup = world.back_up().await;
    let event = |id: &str, day: &str| json!({"kind": "prompt", "id": id, "time": format!("{day}T00:00:00Z"), "person": {"subject": "quilla@leaver.example"}, "text": id});
    world.set_clock("2026-02-01");
    world.send(event("old", "2026-01-15")).await;
    world.erase_person("quilla@leaver.example").await.unwrap();
    world.lose_database_and_restore(&backup).await;
    world.recover().await;
    world.set_clock("2026-03-01");
    let sent = world.send(json!([event("old", "2026-01-15"), event("new", "2026-02-15")])).await;
    for expected in [1, 0] {
        let runs = retention::run(&world.ledger, false).await.unwrap();
        assert_eq!(runs.into_iter().map(|run| run.unwrap().erasures.len()).sum::<usize>(), expected);
    }
    assert_eq!(
        [world.parts_of(sent[0].index).await, world.parts_of(sent[1].index).await],
        ["facts", "facts person summary"]
    );
}

whosent_testkit::on_both_engines!(
    a_name_neither_masks_nor_erases_anothers_tool,
    a_longer_address_and_a_namesake_stay_whole,
    a_candidate_goes_only_once_it_is_read_and_confirmed,
    a_nameless_result_goes_with_its_call,
    an_address_is_one_in_any_case_and_another_subject_is_pointed_out,
    a_subject_that_two_issuers_have_needs_a_choice,
    no_link_or_unlink_changes_a_hold_or_a_grant_unseen,
    history_imported_within_an_auditors_period_shows_only_its_headers,
    a_new_pattern_splits_no_running_session,
    an_erased_person_who_is_sent_again_after_a_loss_is_erased_again
);
