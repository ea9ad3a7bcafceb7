//! Names and postal addresses under a field's name that says what they are.

use std::ops::Range;

use super::{
    is_given_name,
    people::{is_person, name_length},
};
use crate::{
    lazy::{Pattern, Words},
    marker::{ADDRESS, Finding, NAME, PLACEHOLDER},
    names::is_ordinary,
    text::{ahead, has_digit, identifier_words, is_spaced, is_unspaced_script, line_before},
};

const MAX_VALUE_BYTES: usize = 160;

/// How the name of a telling field ends, and what ties it to its value.
static FIELD: Pattern = Pattern::new(
    r#"(?i: name|names|nom|nombre|nome|naam|namn|navn|nimi|apellidos?|apelido|imi[eę]|nazwisko
          | jm[eé]no|p[rř][ií]jmen[ií]|famille|complet|completo
          | holder|inhaber|patient(?: in )?|kund(?: e|in )|customer|recipient|empfänger
          | ansprechpartner(?: in )?|titulaire
          | contact|applicant|candidate|employee|passenger|beneficiary|payee|guest|author|owner|assignee
          | manager|sender|mitarbeiter(?: in )?
          | birthplace|place[\ _]?of[\ _]?birth|geburtsort
          | street|stra(?: ss|ß )e|ad+res+e?|anschrift|rue|calle|direcci[oó]n|domicilio|indirizzo|straat
          | ulica|morada|endere[cç]o|line
          | 이름|성명|주소|姓名|氏名|住所|地址 ) _?\d?
       (?: ["']? \]? \*{0,2} \ ? [:=：] \*{0,2} | ["']?> | "\ value= ) [\ \t]*
       | (?: --(?: first|last|given|family|full|sur )-?name | user\.name ) \ +"#,
);

/// Fields that hold a person's name and nothing else, in lower case and without separators.
static NAME_FIELDS: Words = Words::new(
    "firstname lastname middlename givenname givennames familyname surname forename maidenname birthname legalname
     fname lname realname vorname nachname familienname geburtsname mädchenname prénom prenom nomdefamille famille
     apellido apellidos apelido sobrenome cognome voornaam achternaam förnamn efternamn fornavn efternavn etternavn
     etunimi sukunimi imię imie nazwisko jméno příjmení prijmeni cardholder accountholder kontoinhaber karteninhaber
     nomcomplet nombrecompleto nomecompleto kundenname patientenname ansprechpartner ansprechpartnerin titulaire
     성명 姓名 氏名",
);
/// Whose name a field such as `customer_name` holds.
static PERSONS: Words = Words::new(
    "customer patient patientin employee contact recipient sender holder cardholder applicant candidate guest passenger
     student member person beneficiary insured buyer billing shipping full kunde kundin empfänger customers patients
     employees contacts payee mitarbeiter mitarbeiterin",
);
/// Who is often a company, a team or a program, so that the name itself must show that it is a person's.
static PARTIES: Words = Words::new("customer kunde sender author owner assignee manager candidate guest displayname");
/// Fields beside a `name` that show that it is a person's.
static PERSONAL_NEIGHBOUR: Pattern = Pattern::new(
    r#"(?i-u: phone|tel(?: efon )?|mobile|birth_?date|birth|dob|geburtsdatum|iban|vorname|first_?name|pr(?u:[eé])nom
            | apellidos?|cognome ) ["']? \ ? [:=] \ * ["']? [\w+(\u{c0}-\u{17f}]
       | (?i-u: mail(?: _?address )? ) ["']? \ ? [:=] \ * ["']? [\w.+-]+ @"#,
);
/// Fields that hold the name of anything.
static ANY_NAME_FIELDS: Words = Words::new("name nom nombre nome naam namn navn nimi 이름");
static STREET_FIELDS: Words = Words::new(
    "street streetname streetaddress addressline straße strasse anschrift wohnanschrift lieferanschrift rue calle
     domicilio straat ulica morada homeaddress birthplace ofbirth placeofbirth geburtsort",
);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Field {
    /// Any name under it is a person's.
    Name,
    /// A capitalised name of several words under it is a person's.
    FullName,
    /// The value must start with a common given name.
    AnyName,
    Street,
    /// Machines have addresses too, so the value needs words and a number.
    Address,
}

pub(super) fn find(text: &str) -> Vec<Finding> {
    let finding = |field: regex::Match<'_>| {
        let value = value_at(text, field.end())?;
        let kind = classify(text, field.range())?;
        let is_quoted = value.start > field.end();
        let is_in_query = field.as_str().ends_with('=')
            && !field.as_str().contains(' ')
            && text[value.start..value.end].contains('+');
        let words = text[value.clone()].replace('+', if is_in_query { " " } else { "+" });
        let is_parameter = field.as_str().ends_with('=') && text[value.end..].starts_with('&');
        read(&words, value.start, kind, is_quoted || is_parameter)
    };
    FIELD.regex().find_iter(text).filter_map(finding).collect()
}

/// What a field of this name holds.
pub(super) fn named(name: &str) -> Option<Field> {
    let field = format!("{name}:");
    classify(&field, FIELD.regex().find(&field)?.range())
}

/// The name or address that `value` starts with, which stands at `start`.
pub(super) fn read(value: &str, start: usize, field: Field, is_quoted: bool) -> Option<Finding> {
    let (length, marker) = match field {
        Field::Street | Field::Address => (address_length(value, field)?, ADDRESS),
        _ => (person_length(value, field, is_quoted)?, NAME),
    };
    Some((start..start + length, marker))
}

/// The string at `at`, or else the rest of its line or element. It holds nothing that a shell would run.
pub(super) fn value_at(text: &str, at: usize) -> Option<Range<usize>> {
    let quote = text[at..].chars().next().filter(|letter| "\"'".contains(*letter));
    let start = at + usize::from(quote.is_some());
    let rest = ahead(text, start, MAX_VALUE_BYTES);
    let is_end =
        |letter: char| Some(letter) == quote || "\"\n\r\t;&|`$<>{}=\\".contains(letter) || letter == PLACEHOLDER;
    let value = rest.split(is_end).next()?.trim_end();
    value.starts_with(char::is_alphanumeric).then(|| start..start + value.len())
}

fn classify(text: &str, field: Range<usize>) -> Option<Field> {
    let before = line_before(text, field.start, 40);
    let is_part = |letter: char| is_spaced(letter) || "_-".contains(letter);
    if text[field.clone()].starts_with("user.name ") {
        return Some(Field::FullName);
    }
    if text[field.clone()].starts_with("--") {
        return Some(Field::Name);
    }
    let ending = text[field.clone()].split(|letter: char| !letter.is_alphabetic()).next()?;
    let outside = before.trim_end_matches(is_part);
    let name = &text[field.start - (before.len() - outside.len())..field.start + ending.len()];
    let mut words = identifier_words(name);
    // A form's caption has spaces between its words.
    if let Some(earlier) = outside.strip_suffix(' ').filter(|_| words.len() == 1) {
        words.insert(0, earlier.rsplit(|letter| !is_spaced(letter)).next()?.to_lowercase());
    }
    let last = words.pop()?;
    let previous = words.pop().unwrap_or_default();
    let is_in = |list: &Words| list.has(&last) || list.has(&format!("{previous}{last}"));
    if is_in(&NAME_FIELDS) {
        Some(Field::Name)
    } else if is_in(&STREET_FIELDS) {
        Some(Field::Street)
    } else if ANY_NAME_FIELDS.has(&last) {
        let is_bare =
            previous.is_empty() || previous == "display" || !name.contains(['_', '-']) && name.len() == last.len();
        if PERSONS.has(&previous) {
            Some(if PARTIES.has(&previous) || previous == "full" { Field::FullName } else { Field::Name })
        } else if is_inside_person(text, field.start) || (is_bare && has_personal_neighbour(text, &field)) {
            Some(if last == "nom" { Field::Name } else { Field::FullName })
        } else {
            Some(Field::AnyName)
        }
    } else if PARTIES.has(&last) {
        Some(Field::AnyName)
    } else if PERSONS.has(&last) || last == "fullname" {
        Some(Field::FullName)
    } else {
        (last != "line" && !last.ends_with("name") && is_address_word(&last)).then_some(Field::Address)
    }
}

fn has_personal_neighbour(text: &str, field: &Range<usize>) -> bool {
    let before = &text[text.ceil_char_boundary(field.start.saturating_sub(MAX_VALUE_BYTES))..field.start];
    let after = ahead(text, field.end, MAX_VALUE_BYTES);
    // A brace starts or ends the object, and what lies beyond it describes something else.
    let neighbours = [before.rsplit(['{', '}']).next(), after.split(['{', '}']).next()];
    neighbours.into_iter().flatten().any(|part| PERSONAL_NEIGHBOUR.is_match(part))
}

fn is_address_word(word: &str) -> bool {
    const ENDINGS: &str =
        "address adresse adres adress anschrift dirección direccion indirizzo endereço 주소 住所 地址";
    ENDINGS.split(' ').any(|ending| word.ends_with(ending))
}

/// Whether the field lies in an object such as `"customer": {…}`. Without braces, it must be the object's first.
fn is_inside_person(text: &str, at: usize) -> bool {
    let before = &text[text.ceil_char_boundary(at.saturating_sub(MAX_VALUE_BYTES))..at];
    let brace = before.rfind(['{', '}']).filter(|&brace| before[brace..].starts_with('{'));
    let follows_person = |before: &str| {
        let parent = before.trim_end_matches(|letter: char| letter.is_whitespace() || "\"':{[-<>".contains(letter));
        let word = parent.rsplit(|letter| !is_spaced(letter)).next().unwrap_or(parent);
        before[parent.len()..].contains([':', '>']) && PERSONS.has(word)
    };
    follows_person(before) || brace.is_some_and(|brace| follows_person(&before[..brace]))
}

fn person_length(value: &str, field: Field, is_quoted: bool) -> Option<usize> {
    if value.starts_with(is_unspaced_script) {
        return (field != Field::AnyName)
            .then(|| value.find(|letter: char| !letter.is_alphabetic()).unwrap_or(value.len()));
    }
    let Some(length) = name_length(value, 4) else {
        // In a string, a name may be written in small letters.
        let is_small_name = field == Field::Name && is_quoted && value.chars().all(char::is_alphabetic);
        let capitalised = value.to_uppercase();
        return (is_small_name && name_length(&capitalised, 1).is_some() && !capitalised.contains("NAME"))
            .then_some(value.len());
    };
    // As in "Vogt, Lena".
    let given = value[length..].strip_prefix(", ").and_then(|rest| Some(&rest[..name_length(rest, 2)?]));
    let given = given.filter(|given| is_quoted || is_given_name(given));
    let length = length + given.map_or(0, |given| given.len() + 2);
    let name = &value[..length];
    let has_given_name = name.split([' ', '-', ',']).any(is_given_name);
    let is_whole = name.contains(' ') && (length == value.len() || !is_quoted);
    let fits = match field {
        Field::Name => !name.ends_with("Field") && (is_quoted || !is_type(name)),
        Field::FullName => (has_given_name || is_whole) && is_person(name),
        _ => has_given_name && name.contains(' ') && is_person(name),
    };
    fits.then_some(length)
}

/// Whether a bare word is a type or a constant, as in `last_name: NonEmptyText`.
fn is_type(word: &str) -> bool {
    !word.contains([' ', '-', '\''])
        && (identifier_words(word).len() > 2 || identifier_words(word).iter().any(|part| is_ordinary(part)))
}

fn address_length(value: &str, field: Field) -> Option<usize> {
    // The value ends before the next field, an option or a path.
    let next_field = value.find(':').map(|colon| value[..colon].rfind([',', ' ']).unwrap_or(0));
    let end = [next_field, value.find(" -"), value.find(" /"), value.find(". ").filter(|at| has_digit(&value[..*at]))];
    let value = value[..end.into_iter().flatten().min().unwrap_or(value.len())].trim_end_matches([',', ' ', '.', ')']);
    let words = || value.split([' ', ',']).filter(|word| !word.is_empty());
    let has_number = words()
        .any(|word| word.starts_with(|first: char| first.is_ascii_digit()) && word.len() <= 6 && !word.contains('x'));
    let has_name = words().any(|word| name_length(word, 1).is_some() || word.starts_with(is_unspaced_script));
    let is_code = value.contains(['(', '[', '_', '*', '@']) || words().count() > 12;
    let is_street = field == Field::Street && (has_name || has_number);
    (!is_code && (is_street || (has_name && has_number))).then_some(value.len())
}
