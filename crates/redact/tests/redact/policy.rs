use serde_json::json;
use whosent_redact::{REMOVED, Redactor, RuleError, Rules};

#[test]
fn a_policy_adds_patterns_and_fields() {
    let rules = Rules {
        secret_patterns: vec!["acme_[a-z]{4}".into()],
        secret_fields: vec!["PIN".into(), "door".into()],
        personal_patterns: vec!["EMP-[0-9]{6}".into()],
        personal_fields: vec!["born".into()],
    };
    let redactor = Redactor::new(&rules).unwrap();
    let clean = redactor.without_secrets(r#"EMP-123456 has acme_abcd, pin=4711, spin=1 and {"born": "1 May 1990"}"#);
    assert_eq!(clean, r#"EMP-123456 has [secret removed], pin=[secret removed], spin=1 and {"born": "1 May 1990"}"#);
    let masked = r#"[masked] has [secret removed], pin=[secret removed], spin=1 and {"born": "[masked]"}"#;
    assert_eq!(redactor.masked(&clean, &[]), masked);
    assert_eq!(redactor.masked(&redactor.without_secrets(masked), &[]), masked);
    assert_eq!(redactor.value_without_secrets(json!({"pin": 4711})), json!({"pin": REMOVED}));

    let command = "grep 'door:' x && rm -rf /srv && echo 'ok'";
    assert_eq!(redactor.without_secrets(command), command);
}

#[test]
fn a_pattern_never_takes_a_marker_apart() {
    let redactor =
        Redactor::new(&Rules { secret_patterns: vec!["secret|removed".into()], ..Rules::default() }).unwrap();
    assert_eq!(redactor.without_secrets("a secret"), "a [secret removed]");
}

#[test]
fn bad_rules_are_refused_with_the_reason() {
    let error =
        |pattern: &str| Redactor::new(&Rules { personal_patterns: vec![pattern.into()], ..Rules::default() }).err();
    assert!(matches!(error("(a"), Some(RuleError::Malformed { reason, .. }) if reason.contains("unclosed group")));
    assert!(matches!(error(r"(a)\1"), Some(RuleError::Malformed { .. })));
    assert_eq!(error("a?"), Some(RuleError::MatchesEmpty("a?".into())));
    assert_eq!(error("a+"), Some(RuleError::Unbounded("a+".into())));
    assert_eq!(error(" "), Some(RuleError::Size));
    assert_eq!(error(&"a".repeat(513)), Some(RuleError::Size));
}
