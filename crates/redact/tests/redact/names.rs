use std::ops::Range;

use whosent_redact::{Names, Redactor, Vocabulary, find_address};

fn pieces(text: &str, ranges: Vec<Range<usize>>) -> Vec<&str> {
    ranges.into_iter().map(|range| &text[range]).collect()
}

#[test]
fn only_whole_words_and_whole_addresses_are_found() {
    let names = Names::from_iter(["delete", "Ann Lee", "kim@corp.example", "u-4711"]);
    for text in ["delete_record", "undelete", "bulk-delete", "Joann Lee", "Ann Leeds", "u-47110", "menu-4711"] {
        assert!(!names.is_in(text), "{text}");
    }
    for text in ["alex.kim@corp.example", "x+kim@corp.example", "o'kim@corp.example", "kim@corp.example.org"] {
        assert!(!names.is_in(text), "{text}");
        assert!(find_address(text, "kim@corp.example").is_empty(), "{text}");
    }
    let text = "ask delete, LEE, Ann and <Kim@Corp.example>. Or kim%40corp.example.";
    assert_eq!(pieces(text, names.find(text)), ["delete", "LEE, Ann", "Kim@Corp.example", "kim%40corp.example"]);
    assert_eq!(pieces(text, find_address(text, "kim@corp.example")), ["Kim@Corp.example", "kim%40corp.example"]);
}

#[test]
fn short_forms_are_masked_but_identify_nobody() {
    let names = Names::from_iter(["Jörg Roth-Beck"]);
    for short in ["J. Roth-Beck", "Roth-Beck", "Joerg Beck", "Jörg A. Roth-Beck"] {
        assert_eq!(Redactor::default().masked(short, &[&names]), "[name]");
        assert!(!names.is_in(short), "{short}");
    }
    assert_eq!(Redactor::default().masked("Jörg and Beck", &[&names]), "Jörg and Beck");
}

#[test]
fn nobody_blanks_a_word_in_other_records_by_taking_it_as_a_name() {
    let mut names = Names::default();

    for name in ["delete", "Delete", "Drop Table", "rm -rf", "python3", "Bo Planted", "user-4711"] {
        names.insert_distinct(name);
    }
    let text = "Delete it, drop table t, rm -rf / and run python3 for bo planted and user-4711";
    assert_eq!(pieces(text, names.find(text)), ["bo planted", "user-4711"]);
}

#[test]
fn many_names_are_found_as_soon_as_they_are_inserted() {
    let mut names = Names::default();
    for number in 0..5_000 {
        let subject = format!("person-{number}");
        assert!(!names.is_in(&subject));
        names.insert(&subject);
        assert!(names.is_in(&subject));
    }
}

#[test]
fn nothing_is_guessed_in_an_identifier() {
    let names = Names::from_iter(["Bo Planted"]);
    let masked = |text| Redactor::default().masked_identifier(text, &[&names]).into_owned();
    assert_eq!(masked("Bo Planted at bo@planted.example"), "[name] at [email]");
    assert_eq!(masked("chat:+4915112345678"), "chat:[phone]");
    for identifier in ["Dr. Helpful", "gpt-4o-2024-08-06", "claude-3-5-sonnet-20241022", "agent 030 23125678"] {
        assert_eq!(masked(identifier), identifier);
    }
}

fn may_hold(text: &str, name: &str) -> bool {
    let mut vocabulary = Vocabulary::default();
    vocabulary.add(text);
    let terms: std::collections::HashSet<u64> = vocabulary.terms().collect();
    Vocabulary::spellings(name).iter().any(|spelling| spelling.iter().all(|term| terms.contains(term)))
}

#[test]
fn a_vocabulary_rules_out_no_text_in_which_a_name_is_found() {
    let cases = [
        (
            "Jörg Beck (Sales)",
            ["to BECK, Joerg.", "J%C3%B6rg+Beck", "jorg_beck.pdf", r"J\u00f6rg\nBeck", "\x1b[1mJörg\x1b[0m Beck"],
        ),
        (
            "kim@corp.example",
            [
                "KIM@corp.example",
                "kim%40corp.example",
                r"to\nkim@corp.example",
                "b'kim@corp.example'",
                "<kim@corp.example>",
            ],
        ),
        ("王小明", ["请王小明来", "王小明", "/王小明/", r"\u738b\u5c0f\u660e", "%E7%8E%8B%E5%B0%8F%E6%98%8E"]),
    ];
    for (name, texts) in cases {
        for text in texts {
            assert!(Names::from_iter([name]).is_in(text) && may_hold(text, name), "{name} in {text}");
        }
    }
    assert!(!may_hold("Jörg Roth met Anna Beck", "Jörg Beck"));
}

#[test]
fn a_text_in_which_a_name_is_masked_has_one_of_its_cues() {
    let has_cue =
        |text: &str, name: &str| Vocabulary::cues_of(name).iter().any(|cue| Vocabulary::cues_in(text).contains(cue));
    let cases: [(&str, &[&str]); 4] = [
        (
            "Jörg Beck (Sales)",
            &["to BECK, Joerg.", "J. Beck", "Jörg P. Beck", "Jörg Peter Beck", "JörgBeck", "J%C3%B6rg+Beck"],
        ),
        ("Anna Maria Roth-Beck", &["Anna Beck", "Roth-Beck", "A. Roth-Beck", "Roth-Beck, Anna Maria"]),
        ("user-4711", &["for user-4711."]),
        ("王小明", &["请王小明来"]),
    ];
    for (name, texts) in cases {
        for text in texts {
            let masked = Redactor::default().masked(text, &[&Names::from_iter([name])]);
            assert!(masked.contains("[name]") && has_cue(text, name), "{name} in {text}");
        }
    }
    assert!(!has_cue("Anna asked by e-mail, as user 12", "Anna Beck") && !has_cue("as user 12", "user-4711"));
}

/// If this fails, stored word filters no longer find what they hold, and a migration must discard them.
#[test]
fn the_terms_of_a_name_never_change() {
    assert_eq!(
        Vocabulary::spellings("Øle Straße"),
        [[6217060102988757874], [18327411494369616163], [12393862615145182698], [1459287634606446442]]
    );
}
