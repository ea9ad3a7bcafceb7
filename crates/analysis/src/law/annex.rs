//! The points of Annexes I and III under which a system can be declared.

use whosent_evidence::Declaration;

const SECTION_B: &str = "I B";

/// `I` names no section, and is read as Section A, which asks more.
pub const ANNEX_POINTS: [&str; 16] = [
    "I",
    "I A",
    SECTION_B,
    Declaration::REMOTE_BIOMETRIC,
    "III 1(b)",
    "III 1(c)",
    "III 2",
    "III 3",
    "III 4",
    "III 5(a)",
    "III 5(b)",
    "III 5(c)",
    "III 5(d)",
    "III 6",
    "III 7",
    "III 8",
];

/// Refuses a declaration that contradicts itself. Returns it with its Annex point in the usual spelling.
pub fn validate_declaration(declaration: Declaration) -> Result<Declaration, String> {
    let checked = Declaration { annex: declaration.annex.as_deref().map(annex_point).transpose()?, ..declaration };
    if checked.high_risk && checked.annex.is_none() {
        return Err("a high-risk system needs its Annex point".into());
    }
    if checked.two_verifiers_waived && !checked.is_remote_biometric() {
        return Err("only remote biometric identification has two verifiers to waive".into());
    }
    if checked.changed.is_some_and(|changed| checked.placed.is_none_or(|placed| changed < placed)) {
        return Err("a significant change needs an earlier day on which the system was placed on the market".into());
    }
    Ok(checked)
}

/// Whether the system falls under Annex I, which lists regulated products.
pub(super) fn is_product(declaration: &Declaration) -> bool {
    declaration.annex.as_deref().is_some_and(|point| !point.starts_with("III"))
}

pub(super) fn is_in_section_b(declaration: &Declaration) -> bool {
    declaration.annex.as_deref() == Some(SECTION_B)
}

fn annex_point(typed: &str) -> Result<String, String> {
    let plain = |text: &str| {
        let bare = ["annex", "point", "section"].iter().fold(text.to_lowercase(), |text, word| text.replace(word, ""));
        bare.replace(|letter: char| !letter.is_alphanumeric(), "")
    };
    let point = ANNEX_POINTS.into_iter().find(|point| plain(point) == plain(typed));
    point.map(Into::into).ok_or_else(|| format!("the Annex point is one of {}", ANNEX_POINTS.join(", ")))
}
