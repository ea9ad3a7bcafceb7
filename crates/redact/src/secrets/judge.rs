//! Decides whether the value under a secret's name is the secret, or code, a reference or a sentence.

use super::{
    labels::{Kind, Label, Strength, is_caption, mentions_secret},
    value::Value,
};
use crate::{
    lazy::{Pattern, Words},
    marker::PLACEHOLDER,
    text::{ahead, count_digits, has_digit, identifier_words, is_uuid, looks_generated},
};

/// So much of a value is enough to judge it.
const MAX_JUDGED_BYTES: usize = 200;

/// How a value is tied to its label.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    /// `name=value`, a flag's argument or an element's content: a bare word is a string.
    Tight,
    /// `name: value` or `name = value` at the start of a line: a bare word may be a string or a variable.
    Line,
    /// The same inside a line: a bare word is a variable or prose.
    Inline,
    /// The value merely follows the label, as in a sentence or a list.
    Loose,
    /// Other words stand between the label and the value.
    Distant,
}

/// Constants, types, switches and states, which stand where a secret could.
static KEYWORDS: Words = Words::new(
    "true false yes no on off none null nil nan undefined empty unset unknown default auto required optional enabled
     disabled always never read write include omit same-origin inherit basic bearer digest token oauth oauth2 jwt md5
     scram-sha-256 prompt stdin hidden masked redacted removed omitted filtered expired invalid missing incorrect wrong
     valid changed updated unchanged rotated revoked accepted denied failed error ok set todo tbd n/a await new async
     self this function lambda yield return typeof match if not var let const mut ref str string text bytes int integer
     number bool boolean any object char varchar uuid usize u8 u16 u32 u64 i32 i64 uint32 uint64 int32 int64 float
     option dict list hashed encrypted generated provided supplied configured present absent skipped
     erforderlich ungültig falsch geändert abgelaufen requis obligatoire invalide",
);

/// Small words, of which a sentence has some and a passphrase usually none.
static PROSE: Words = Words::new(
    "a an the is are was were be been to of for in on at by or and not no if it its this that with from as must should
     can cannot will may has have your you please enter use used when which instead option flag argument parameter
     der die das ist ein eine und oder nicht muss bitte zu für mit wird wurde le la les un une est et ou pas doit de du
     votre el es del su il di het een niet",
);

/// The names of algorithms and formats, which mix letters and digits as passwords do.
static TECHNICAL: Pattern = Pattern::new(
    r"^(?i-u:
        (?: sha|md|aes|rsa|[hrep]s|base|utf|argon|pbkdf|oauth|ed|x|p|pkcs|ecdsa|hmac|blake|chacha|poly|tlsv?|ipv|u?int
          | fido|rfc|iso|ntlmv|v|python|secp|curve|win|2fa|http/ ) [-_\#]? [\d.]{0,6} (?: id|[a-z]\d? )?
          (?: [-_/][\w/-]* )?
      | \d+ [-_]? (?: bits?|bytes?|char\w*|digits?|days?|hours?|min\w*|ms|[smhdx]|st|nd|rd|th|zeichen )
      | \d{4}-\d\d-\d\d [[:graph:]]* | \d+ (?: \.\d+ )+ | 0x[[:xdigit:]_]{1,9}(?: [ui]\d+ )? | \#[[:xdigit:]]{6}
      | 1password )$",
);

/// Values that say where a secret is, or that show where one would go.
static REFERENCE: Pattern = Pattern::new(
    r"^(?:
        # The variables and expressions of shells and templates.
          \$[({] | \{\{ | \{% | <% | \#\{ | %[({] | @\{ | \(\( | \$env: | \$\d$ | \$[@*]$ | %s\b
        | \$\w+ (?: ->|::|\.\w+\( ) | \$[A-Z_]+/ | \$[a-z_]+-$ | \w+%20\$ | [\w.-]+ [:/] \$\{?[A-Z_]+\}?$
        # Places in a store of secrets, and encrypted values.
        | @Microsoft\. | ENC[(\[] | arn: | projects/ | [a-z][a-z+]*:// | ![A-Za-z]+$
        | (?: env|file|fd|vault|ssm|secrets?|secretsmanager|keyring|ref ) [:+] [^\ ]*$
        # Files.
        | (?: ~|\.{1,2} )/ | [A-Za-z]:[/\x5c] | @[\w./-]+\.[a-z]+$
        | [\w./-]+ \. (?: pem|key|crt|p12|pfx|jks|json|ya?ml|txt|env|toml|ini|conf|gpg|asc|pub
                        | rs|py|js|ts|go|md|html|sh ) (?: :\d+ )*$
        # Regular expressions that search for a value.
        | \(?\.[*+] | \(?\[\^ | \(?\x5c[SwWd][*+{]
        # Placeholders, and values that are hidden already.
        | (?: \{[\w.:!?\[\]'()]*\}? | <[^>]*>? | \[[A-Za-z\ _-]*\] | %[A-Za-z_]\w*% | %[a-z] | :[a-z_]+ | \?+
            | __[A-Z_]+__ | @+[A-Z_]+@+ )$
        | (?i-u: (?: your|insert|enter|replace|dein|ihr|votre )[-_\ ][a-z_\ -]* | [a-z_-]+[-_]here | placeholder )$
        | (?: [\w-]{0,12} (?: \*{3,}|•{3,}|\.{3}|… ) [\w-]{0,4} | (?: [a-z]+[-_] )* [xX]{3,}[xX-]* )$
    )",
);

/// The start of an expression: a call, an index, a path, a member or a PowerShell command.
static EXPRESSION: Pattern = Pattern::new(
    r"^(?: [&*!@]* ( [A-Za-z_]\w* ) (?: !?[(\[] | \{ | :: | \??\.[A-Za-z_] | -> | \?$ ) | [(\[{|/=)\]}]
      | [&*][a-z_A-Z\[]+$
        | &[a-z]+\d*$ | (?: Get|Read|New|Convert\w+|Invoke|Import|Remove|Stop|Restart|Start|Set )-[A-Z] )",
);

pub(super) fn is_secret(label: &Label<'_>, value: &Value<'_>, syntax: Syntax) -> bool {
    let text = ahead(value.text, 0, MAX_JUDGED_BYTES);
    let is_quoted = !value.quote.is_empty();
    if label.strength == Strength::Weak {
        return !matches!(syntax, Syntax::Loose | Syntax::Distant)
            && is_long_key(text, label)
            && (is_quoted || !is_expression(text));
    }
    if label.kind == Kind::Code {
        return (4..=8).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit());
    }
    // Backticks around a command run it, and in Markdown they hold names as often as values.
    if value.quote == "`" {
        return is_literal(text)
            && is_unusual(text)
            && !text.contains(['/', '$', '('])
            && !is_program_like(text, syntax);
    }
    let is_abridged = text.len() <= 8 && value.after.starts_with("...");
    if is_abridged || !is_literal(text) || (!is_quoted && is_code(value, syntax)) {
        return false;
    }
    match (syntax, label.strength) {
        (Syntax::Loose, Strength::Certain) if label.kind == Kind::Password => {
            is_unusual(text) && !is_resource_name(text)
        }
        (Syntax::Loose | Syntax::Distant, _) if label.kind == Kind::Password => is_strong_password(text),
        (Syntax::Distant, _) => is_long_key(text, label) && text.contains(char::is_uppercase),
        (Syntax::Loose, _) => text.len() >= 8 && looks_generated(text) && is_unusual(text) && !is_resource_name(text),
        (_, Strength::Certain) if is_quoted => !is_sentence(text) && !is_own_name(text, label),
        (_, Strength::Certain) => is_unusual(text) || is_secret_word(label, value, syntax),
        _ if text.starts_with("Test") && label.name == "PASS" => false,
        _ if label.may_hold_word() && is_plain_words(text) => {
            if is_quoted {
                !is_sentence(text) && !is_own_name(text, label)
            } else {
                is_set_word(label, value, syntax)
            }
        }
        _ => (is_unusual(text) && !is_resource_name(text)) || is_long_number(text),
    }
}

/// Whether this is a value in its own right, and no reference, placeholder or keyword.
pub(super) fn is_literal(text: &str) -> bool {
    let text = ahead(text, 0, MAX_JUDGED_BYTES);
    let is_blank = !text.contains(char::is_alphanumeric) || text.starts_with(PLACEHOLDER);
    !is_blank && !KEYWORDS.has(text) && !is_variable(text) && !is_path(text) && !REFERENCE.is_match(text)
}

/// Whether this is `$NAME`, `${NAME}` or `${{ name }}`.
pub(crate) fn is_variable(text: &str) -> bool {
    let Some(name) = text.strip_prefix('$') else { return false };
    let is_braced = name.starts_with('{') && name.ends_with('}');
    let name = name.trim_matches(['{', '}', ' ']).replace("->", ".");
    let is_name = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.".contains(letter));
    let is_password = !is_braced && has_digit(&name) && name.contains(char::is_lowercase) && !name.contains('_');
    is_name && !name.is_empty() && !is_password
}

/// Whether a word has a password's mix of letters with digits or symbols.
pub(super) fn is_unusual(text: &str) -> bool {
    let has_symbol =
        text.trim_end_matches(['?', '!', '*']).contains(['!', '@', '#', '$', '%', '^', '&', '*', '?', '~']);
    let is_mixed = has_digit(text) || has_symbol || looks_generated(text);
    let is_word = text.len() >= 6 && text.contains(char::is_alphabetic) && !text.contains(char::is_whitespace);
    is_word && is_mixed && !KEYWORDS.has(text) && !TECHNICAL.is_match(text)
}

/// Whether a word has capitals, small letters and digits, as no account, host or ticket has.
fn is_strong_password(text: &str) -> bool {
    let has_both_cases = text.contains(char::is_uppercase) && text.contains(char::is_lowercase);
    let is_varied = count_digits(text) >= 2 || (has_digit(text) && text.contains(['!', '#', '$', '%', '@', '?']));
    let is_address = text.contains(['/', '=']) || (text.contains('@') && text.contains('.'));
    text.len() >= 8 && has_both_cases && is_varied && !is_address && is_unusual(text) && !is_resource_name(text)
}

/// Whether the words are a passphrase, and no sentence about one.
pub(super) fn is_passphrase(text: &str) -> bool {
    let is_plain = |word: &str| word.chars().all(char::is_lowercase) && !PROSE.has(word) && !KEYWORDS.has(word);
    text.split(' ').count() >= 3 && text.split(' ').all(is_plain) && !mentions_secret(text)
}

fn is_plain_words(text: &str) -> bool {
    text.len() >= 8 && text.chars().all(|letter| letter.is_alphabetic() || letter == ' ')
}

/// As in a connection string's `Pwd=tulipfield`. With spaces around its sign, the word could be a variable.
fn is_set_word(label: &Label<'_>, value: &Value<'_>, syntax: Syntax) -> bool {
    syntax == Syntax::Tight && label.kind == Kind::Password && is_secret_word(label, value, syntax)
}

fn is_path(text: &str) -> bool {
    text.starts_with('/') && (!looks_generated(text) || text.contains('.'))
}

fn is_long_key(text: &str, label: &Label<'_>) -> bool {
    let text = text.strip_prefix("base64:").unwrap_or(text);
    let is_encoded = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=_-%.~".contains(&byte));
    let is_setting = label.is_upper_case() && label.name.contains('_');
    let is_long = text.len() >= if is_setting { 10 } else { 16 };
    let is_name = if is_uuid(text) { !is_setting } else { is_resource_name(text) && !is_setting };
    let is_word = |part: &&str| part.len() >= 4 && part.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_cache_key = text.split(['-', '_', '/']).filter(is_word).count() >= 2;
    let is_pair = text.trim_end_matches('=').contains('=');
    let is_name = is_name || TECHNICAL.is_match(text);
    is_long && is_encoded && !is_name && !is_cache_key && !is_pair && looks_generated(text) && is_literal(text)
}

fn is_long_number(text: &str) -> bool {
    text.len() >= 6 && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether this is a name such as `db-creds-v2` or `prod/db1`.
fn is_resource_name(text: &str) -> bool {
    let is_word = |part: &str| part.len() >= 2 && part.len() < 16 && part.bytes().all(|byte| byte.is_ascii_lowercase());
    let parts = || text.split(['-', '_', '/', '.', ':', '=', ',']);
    let is_short = |part: &str| part.len() < 12 && part.chars().all(char::is_alphanumeric);
    let is_constant = text.contains('_') && !text.contains(char::is_lowercase) && parts().all(is_short);
    let is_plain = parts().all(|part| is_short(part) && (part.len() < 8 || !looks_generated(part)));
    is_constant || (parts().count() > 1 && parts().any(is_word) && is_plain)
}

/// After `=`, backticks are a shell's, so only a word that no program is named like may go.
fn is_program_like(text: &str, syntax: Syntax) -> bool {
    syntax == Syntax::Tight && !crate::shell::is_noise(text)
}

pub(super) fn is_expression(text: &str) -> bool {
    let Some(groups) = EXPRESSION.regex().captures(text) else { return false };
    // A generated password may have a bracket or a full stop in it.
    match groups.get(1) {
        _ if text.contains("::") => true,
        Some(name) => {
            let is_random = |part: &str| looks_generated(part) && !mentions_secret(part);
            !text.split(|letter: char| !letter.is_alphanumeric()).any(is_random) && !is_dotted(text, name.end())
        }
        None => !looks_generated(text),
    }
}

/// Whether this is a password such as `Summer.Rain24!`.
fn is_dotted(text: &str, name_end: usize) -> bool {
    let is_member = text[name_end..].starts_with('.') && !text.contains(['(', '[', '_']);
    is_member
        && text.starts_with(char::is_uppercase)
        && text.ends_with(|last: char| last.is_ascii_digit() || last == '!')
}

fn is_code(value: &Value<'_>, syntax: Syntax) -> bool {
    let text = ahead(value.text, 0, MAX_JUDGED_BYTES);
    let is_identifier = text.chars().all(|letter| letter.is_alphanumeric() || letter == '_') && !looks_generated(text);
    let stem = text.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let is_numbered = is_identifier && text.len() - stem.len() == 1 && !has_digit(stem) && mentions_secret(stem);
    let is_generic = is_identifier && value.after.starts_with('<') && !value.after.starts_with("</");
    is_expression(text) || (syntax != Syntax::Tight && (is_numbered || is_generic))
}

/// Whether an ordinary word under a telling label is a weak password, and not a variable or the start of a sentence.
fn is_secret_word(label: &Label<'_>, value: &Value<'_>, syntax: Syntax) -> bool {
    let text = ahead(value.text, 0, MAX_JUDGED_BYTES);
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return text.len() >= 4;
    }
    let is_argument = value.after.starts_with([',', ')']);
    let is_name = mentions_secret(text) && !["secret", "password", "pass"].contains(&text) && !text.contains('-');
    match syntax {
        Syntax::Tight if label.is_upper_case() && !is_argument => !is_own_name(text, label) || !text.contains('_'),
        Syntax::Tight => {
            !is_argument && !is_name && !PROSE.has(text) && !is_own_name(text, label) && !is_metavariable(text)
        }
        Syntax::Line => {
            let is_type_or_variable = is_name || text.contains('_') || is_type(text) || is_metavariable(text);
            let is_same = !label.is_upper_case() && label.name.to_lowercase().ends_with(text);
            text.len() >= 4 && value.ends_line() && !is_type_or_variable && !is_same && !TECHNICAL.is_match(text)
        }
        Syntax::Inline | Syntax::Loose | Syntax::Distant => false,
    }
}

/// As in a usage line's `--password PASSWORD`.
fn is_metavariable(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
}

fn is_type(text: &str) -> bool {
    ["Str", "String", "Type", "Field", "Input", "Bytes", "Buffer", "Array", "Value"]
        .iter()
        .any(|end| text.ends_with(end))
}

/// Whether a string repeats its label or names a variable, as in `ACCESS_TOKEN = "access_token"`.
fn is_own_name(text: &str, label: &Label<'_>) -> bool {
    let is_variable_name = text.contains('_') && is_metavariable(text) && mentions_secret(text);
    is_variable_name || is_caption(text) || (!has_digit(text) && identifier_words(text) == identifier_words(label.name))
}

/// Whether a string is a caption or a message, as in `"password": "Enter your password"`.
fn is_sentence(text: &str) -> bool {
    let small_words = text.split(' ').filter(|word| PROSE.has(word)).count();
    let is_capitalised = text.starts_with(char::is_uppercase);
    let is_about_secret = mentions_secret(text) && (is_capitalised || small_words > 0);
    let is_verdict = small_words > 0 && text.rsplit(' ').next().is_some_and(|last| KEYWORDS.has(last));
    text.contains(' ')
        && !text.split(' ').any(is_unusual)
        && (is_about_secret || is_verdict || (is_capitalised && small_words > 1))
}
