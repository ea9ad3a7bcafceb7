use serde_json::json;
use whosent_governance::{BundleOptions, Rules, policies};
use whosent_identity::{Role, Viewer};
use whosent_log::{Error, Policy};

use crate::{contents::*, support::*};

async fn masked(world: &World, rules: &Rules, text: &str) -> Result<String, Error> {
    Ok(policies::try_rules(&world.ledger, &Viewer::operator(), SYSTEM, rules, text).await?.summary)
}

/// The numbers are published examples, or made up to fit their checksums.
#[tokio::test]
async fn personal_data_is_masked_and_the_words_around_it_stay() {
    let world = World::new(None).await;
    for (subject, name) in [("u-4711", "Émile Zola-Smith"), ("minsu", "김민수")] {
        world.send(json!({"kind": "prompt", "person": {"subject": subject, "name": name}})).await;
    }
    for (before, personal, after, marker) in [
        ("write to ", "o'neil+x@mail.example.co.uk", ".", "email"),
        ("", "kim@example.com", "으로 보내", "email"),
        ("?to=", "ada%40example.com", "&x=1", "email"),
        ("pay ", "DE89 3704 0044 0532 0130 00", " EUR 20", "IBAN"),
        ("iban=", "gb82west12345698765432", "", "IBAN"),
        ("card-", "4111111111111111", " 12/29", "card"),
        ("2026 ", "3782 822463 10005", "", "card"),
        ("call ", "+49 (30) 1234-5678", ", then", "phone"),
        ("전화 ", "010-1234-5678", "로", "phone"),
        ("", "(415) 555-2671", "", "phone"),
        ("", "415 555 2671", "", "phone"),
        ("?to=", "%2B14155552671", "", "phone"),
        ("ip == \"", "203.0.113.7", "\"", "IP address"),
        ("/home/", "mary-jane-smith", "/x", "user"),
        ("?q=", "%C3%89mile%20Zola-Smith", "", "name"),
        ("from ", "203.0.113.7", ":443", "IP address"),
        ("[", "2001:db8::8a2e:370:7334", "]", "IP address"),
        ("주민번호 ", "900101-1234567", "입니다", "national id"),
        ("", "9001011234568", "", "national id"),
        ("SSN ", "078-05-1120", "", "national id"),
        ("", "AB 12 34 56 C", "", "national id"),
        ("", "12345678Z", "", "national id"),
        ("", "RSSMRA85T10A562S", "", "national id"),
        ("", "1 84 12 76 451 089 46", "", "national id"),
        ("BSN: ", "111222333", "", "national id"),
        ("cd /home/", "jdoe", "/src", "user"),
        (r"C:\Users\", "Jane Doe", r"\Desktop", "user"),
        ("ask ", "ÉMILE ZOLA-SMITH", "'s team", "name"),
        (r"line\n", "u-4711", "", "name"),
        ("", "김민수", "님께", "name"),
    ] {
        let text = masked(&world, &Rules::default(), &format!("{before}{personal}{after}")).await.unwrap();
        assert_eq!(text, format!("{before}[{marker}]{after}"));
    }
    for plain in [
        "commit 3f786850e387550fdab836ed7e6dc881de23001b, de89370400440532013001 and 4111111111111111abcd",
        "550e8400-e29b-41d4-a716-446655440000 and 41111111-1111-1111-8111-411111111111",
        "2026-12-01T09:30:00.123456+09:00, 2026-12-01 09:30:00, 01/12/2026, 20261201093000 and 1701011234567",
        "v1.2.3.4, version 10.4.2.7, 1.2.3.4.5, Chrome/120.0.0.0, 127.0.0.1, react@19.0.0-rc.one and icon@2x.png",
        "git@example.com:team/repo.git, std::fs::read, aa:bb:cc:dd:ee:ff, 3.4111111111111111 and 4111111111111112",
        "src/pages/home/index.tsx, backup-2026-01-05-093000.sql, INV-2026-01-000123, 09:30:00 +1000 2026, 5.15.90.1-microsoft",
        "minsung's u-47110, DE89 3704 0044 0532 0130 01, 12345678A and order 123456789",
    ] {
        assert_eq!(masked(&world, &Rules::default(), plain).await.unwrap(), plain);
    }
}

#[tokio::test]
async fn a_systems_own_rules_apply_and_a_bad_one_leaves_the_old_policy() {
    let world = World::new(None).await;
    let mut policy = Policy::default();
    policy.keeps_arguments = true;
    policy.rules = Rules {
        secret_patterns: vec!["acme_[a-z]{4}".into()],
        secret_fields: vec!["PIN".into()],
        personal_patterns: vec!["EMP-[0-9]{6}".into()],
        personal_fields: vec!["born".into()],
    };
    let set =
        async |policy: &Policy| policies::set(&world.ledger, &Viewer::operator(), SYSTEM, policy.clone(), None).await;
    set(&policy).await.unwrap();
    for (pattern, problem) in
        [("(a", "unclosed group"), (".*[^A-Z]|[A-Z]", "a bound"), ("a?", "at least one"), (r"(a)\1", "malformed")]
    {
        let mut bad = policy.clone();
        bad.rules.personal_patterns = vec![pattern.into()];
        assert!(set(&bad).await.unwrap_err().to_string().contains(problem), "{pattern}");
    }
    let text = r#"EMP-123456 has acme_abcd, pin=4711, spin=1 and {"born": "1 May 1990"}"#;
    let index = world.send(json!({"kind": "tool_call", "text": text, "arguments": {"pin": 4711}})).await[0].index;
    let summary = r#"[masked] has [secret removed], pin=[secret removed], spin=1 and {"born": "[masked]"}"#;
    assert_eq!(world.record(index).await.summary.as_ref().unwrap().text, summary);
    let kept = r#"EMP-123456 has [secret removed], pin=[secret removed], spin=1 and {"born": "1 May 1990"}"#;
    assert_eq!(decrypted_detail(&world, index).await, json!({"text": kept, "arguments": {"pin": "[secret removed]"}}));

    let auditor = world.viewer("auditor", &[role(Role::Auditor)]).await;
    assert_eq!(policies::list(&world.ledger, &auditor, SYSTEM).await.unwrap()[0].1.policy.rules, Rules::default());
    assert_refused!(policies::set(&world.ledger, &auditor, SYSTEM, policy, None).await, Error::Forbidden(_));
    assert!(!dump(&world).await.contains("EMP-"));
}

async fn personal_data_in_any_member_is_only_in_the_detail(database: Database) {
    let world = World::new(database).await;
    let planted = "Bo Planted at bo@planted.example";
    // The summary's cut falls inside the last copy, and the name is first learnt from the same request.
    let text = format!("{planted} {} bo@planted.example", "x".repeat(2020));
    let event = json!({"kind": planted, "id": planted, "call_id": planted, "session": planted, "agents": [planted],
        "recipient": planted, "tool": planted, "resource": planted, "model": planted, "text": text});
    world.send(json!([event, {"kind": "prompt", "person": {"subject": "u-1", "name": "Bo Planted"}}])).await;
    let reader = world.reader().await;
    let seen = String::from_utf8(bundle(&reader, filter(&[]), BundleOptions::default()).await).unwrap();
    let facts = world.record(1).await.facts.clone().unwrap();
    let identifiers = [facts.source_kind, facts.recipient, facts.tool, facts.model, facts.agents.first().cloned()];
    assert_eq!(
        identifiers.map(Option::unwrap),
        ["Bo Planted at [email]"; 5],
        "another person's name masks none of these"
    );
    assert_eq!(seen.to_lowercase().matches("planted").count(), 6, "those, and the second record's own person: {seen}");
    assert!(!seen.contains("bo@"));
    for name in ["session", "agent", "tool"] {
        assert_eq!(reader.count(&filter(&[(name, planted)])).await.unwrap(), 0);
    }
    let detail = decrypted_detail(&world, 1).await;
    assert_eq!([&detail["text"], &detail["facts"]["resource"]], [&json!(text), &json!(planted)]);
}

#[tokio::test]
async fn sessions_stay_apart_when_their_ids_are_masked() {
    let world = World::new(None).await;
    let ids = ["chat:+4915112345678", "chat:+4915187654321", "chat:+4915112345678"];
    world.send(ids.iter().map(|id| json!({"kind": "prompt", "session": id})).collect()).await;
    let session = world.record(1).await.into_record().facts.unwrap().session.unwrap();
    assert!(session.starts_with("chat:[phone]~"), "{session}");
    assert_eq!(listed(&world.reader().await, &filter(&[("session", &session)])).await, [3, 1]);

    world
        .send(
            ["aaa111", "bbb222"]
                .map(|token| json!({"kind": "prompt", "session": format!("chat?token={token}")}))
                .into(),
        )
        .await;
    let session = world.record(4).await.into_record().facts.unwrap().session.unwrap();
    assert!(session.starts_with("chat?token=[secret removed]~"), "{session}");
    assert_eq!(listed(&world.reader().await, &filter(&[("session", &session)])).await, [4]);
}

whosent_testkit::on_both_engines!(personal_data_in_any_member_is_only_in_the_detail);
