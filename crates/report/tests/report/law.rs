//! What the report says of each provision.

use serde_json::json;
use whosent_document::Block;
use whosent_evidence::{
    Kind, Record,
    law::{Declaration, Operator, Severity, deadlines},
};

use crate::support::*;

fn declared(operator: Operator, annex: Option<&str>, placed: Option<&str>) -> Declaration {
    Declaration {
        operator,
        high_risk: annex.is_some(),
        annex: annex.map(Into::into),
        placed: placed.map(at),
        two_verifiers_waived: false,
    }
}

fn of_kind(kind: Kind, mut record: Record) -> Record {
    record.header.kind = kind.to_string();
    record
}

/// Each provision's number, whether it binds, and its evidence.
fn provisions(declaration: Option<Declaration>, records: Vec<Record>) -> Vec<String> {
    let declaration = declaration
        .map(|declared| of_kind(Kind::Declaration, action_with(0, |facts| facts.declaration = Some(declared.into()))));
    let blocks = report(declaration.into_iter().chain(records)).document().blocks.into_iter();
    let row = |block| {
        if let Block::Provision(one) = block {
            Some(format!("{}: {}; {}", one.number, one.binding[0].text, one.evidence[0].text))
        } else {
            None
        }
    };
    blocks.filter_map(row).collect()
}

#[test]
fn whether_a_provision_binds_follows_from_the_declaration() {
    let first_and_last = |declaration| {
        let all = provisions(declaration, vec![action(1)]);
        [all.first(), all.last()].map(|row| row.unwrap().split(';').next().unwrap()).join(" | ")
    };
    for (declaration, expected) in [
        (None, "12(1): Not known | 26(6): Not known"),
        (Some(declared(Operator::Provider, None, None)), "12(1): Not applicable | 19: Not applicable"),
        (
            Some(declared(Operator::Provider, Some("I"), None)),
            "12(1): Binds from 2 August 2028 | 19: Binds from 2 August 2028",
        ),
        (
            Some(declared(Operator::Deployer, Some("III 4"), None)),
            "12(1): Binds the other party | 26(6): Binds from 2 December 2027",
        ),
        (
            Some(declared(Operator::Both, Some("III 4"), Some("2027-12-02T00:00:00Z"))),
            "12(1): Binds from 2 December 2027 | 26(6): Binds from 2 December 2027",
        ),
        (
            Some(declared(Operator::Both, Some("III 4"), Some("2027-12-01T00:00:00Z"))),
            "12(1): After a change, from 2 December 2027 | 26(6): After a change, from 2 December 2027",
        ),
    ] {
        assert_eq!(first_and_last(declaration), expected);
    }
}

#[test]
fn only_remote_identification_has_the_further_provisions() {
    let rows = |point| provisions(Some(declared(Operator::Provider, Some(point), None)), vec![action(1)]);
    assert_eq!(
        rows("III 1(b)")[4..],
        ["12(3), 14(5): Not applicable; Not applicable", "19: Binds from 2 December 2027; Declared by the operator"]
    );
    assert_eq!(
        rows("III 1(a)")[4..9],
        ["12(3)(a)", "12(3)(b)", "12(3)(c)", "12(3)(d)", "14(5)"]
            .map(|number| format!("{number}: Binds from 2 December 2027; Gap"))
    );
}

#[test]
fn evidence_is_assessed_whether_or_not_the_system_is_high_risk() {
    let evidence = |records| {
        let rows = provisions(Some(declared(Operator::Provider, None, None)), records);
        rows.iter().map(|row| row.split("; ").nth(1).unwrap().split(' ').next().unwrap()).collect::<Vec<_>>().join(" ")
    };
    let with_model = |index| action_with(index, |facts| facts.model = Some("m-1".into()));
    let policy = |summary: &str| {
        let terms =
            json!({"terms": {"facts": "24 months", "person": "6 months", "summary": summary, "proof": "184 days"}});
        of_kind(Kind::Policy, action_with(3, |facts| facts.policy = Some(terms)))
    };
    assert_eq!(evidence(vec![]), "Gap Gap Gap Gap Not Declared");
    assert_eq!(evidence(vec![action(1)]), "Present Gap Gap Gap Not Declared");
    assert_eq!(
        evidence(vec![with_model(1), of_kind(Kind::Stop, action(2)), policy("12 months")]),
        "Present Present Present Present Not Declared"
    );
    let imported = action_with(1, |facts| {
        (facts.source, facts.model, facts.outcome) = (Some("import".into()), Some("m-1".into()), None)
    });
    assert_eq!(evidence(vec![imported, policy("183 days")]), "Gap Gap Present Gap Not Gap");
}

#[test]
fn an_incidents_limits_run_from_awareness_where_they_apply() {
    let limits = |severity, is_breach, annex| {
        let all = deadlines(
            at("2026-12-01T10:00:00Z"),
            severity,
            is_breach,
            Some(&declared(Operator::Provider, annex, None)),
        );
        all.map(|deadline| deadline.due.map_or("none".into(), |(due, _)| format!("{:.10}", due.brief()))).join(" ")
    };
    assert_eq!(limits(Severity::Widespread, true, Some("III 2")), "2026-12-03 2026-12-04");
    assert_eq!(limits(Severity::Death, false, Some("III 2")), "2026-12-11 none");
    assert_eq!(limits(Severity::Serious, false, Some("I")), "2026-12-16 none");
    assert_eq!(limits(Severity::NotSerious, false, Some("I")), "none none");
    assert_eq!(limits(Severity::Death, true, None), "none 2026-12-04");
}
