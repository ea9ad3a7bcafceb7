//! The user's name in the path of a home folder.

use crate::{
    lazy::{Pattern, Words},
    marker::{Finding, PLACEHOLDER, USER},
};

/// A path must start at `/home` or `/Users`, unless a known mount point comes first. Agents also write a path as the
/// name of one folder, with hyphens.
static UNIX: Pattern = Pattern::new(
    r"(?: ^ | [^\w.}\]] | /export | /mnt(?: /[a-z] )? | /usr | /var | /Data | /c | \ -[A-Za-z] ) /(?: home|Users )/
      ( [\w.\u{c0}-\u{52f}]+ (?: -[\w\u{c0}-\u{52f}]+ )* )
      | /-(?: home|Users )- ( [\w.]+ (?: -\w+ )? )",
);
static WINDOWS: Pattern = Pattern::new(
    r#"(?i-u: [a-z]: (?: \x5c{1,4}|%5c ) users (?: \x5c{1,4}|%5c ) )
       (?: ( [^\x5c/:"'\s;&|`$<>%]+ (?: \ \p{Lu}[^\x5c/:"'\s;&|`$<>%]* ){0,3} | [\w.]+\ [\w.]+ ) (?: [\x5c/"'\r\n%]|$ )
         | ( [^\x5c/:"'\s;&|`$<>%]+ ) )
       | [A-Za-z]:/Users/ ( \p{Lu}\p{Ll}+ (?: \ \p{Lu}\p{Ll}+ )+ ) /"#,
);

/// Folders that belong to nobody, and the `me` of web APIs.
static NOBODY: Words = Words::new("shared public default me linuxbrew runner . .. ...");

pub(super) fn unix(text: &str) -> Vec<Finding> {
    if !text.contains("home") && !text.contains("Users") {
        return Vec::new();
    }
    users(&UNIX, text)
}

pub(super) fn windows(text: &str) -> Vec<Finding> {
    if !text.contains("sers") && !text.contains("SERS") {
        return Vec::new();
    }
    users(&WINDOWS, text)
}

fn users(pattern: &Pattern, text: &str) -> Vec<Finding> {
    let is_person = |name: &str| !NOBODY.has(name) && !name.starts_with(PLACEHOLDER);
    pattern.payloads(text).filter(|range| is_person(&text[range.clone()])).map(|range| (range, USER)).collect()
}
