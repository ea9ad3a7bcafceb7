//! Numbers that only the word before them tells from any other: phones, identity documents and dates of birth.

use std::ops::Range;

use crate::{
    lazy::Pattern,
    marker::{ADDRESS, BIRTH, CARD, Finding, IBAN, ID, PHONE},
    text::{ahead, count_digits, is_spaced},
};

const MAX_REACH: usize = 120;

struct Kind {
    marker: &'static str,
    label: Pattern,
    /// Matches at the start of the value.
    value: Pattern,
    check: fn(&str) -> bool,
}

const PHONE_NUMBER: &str = r"^ [+(]{0,2} \d{1,15} (?: (?: \)\ ? | \ ?[(/-]\ ? | [\ .] ) \d{1,10} ){0,6}";

static KINDS: [Kind; 8] = [
    Kind {
        marker: PHONE,
        label: Pattern::new(
            r"(?i) t[eé]l[eé](?: phone|fon[eo]?|foon|fax ) | phone | t[eé]l | tlf | tfno | mobil[e]? | mobiel
              | m[oó]vil | cell(?: ulare|phone|\ ?[.:] | [\x22']: )
              | celular | telem[oó]vel | handy | portable | gsm | fax | whatsapp | wa\.me/ | msisdn | ruf | festnetz
              | durchwahl | puhelin
              | kom[oó]rka | contact[\ _-]?n(?: o|umber ) | 전화(?: 번호 )? | 휴대폰 | 電話 | 电话 | телефон",
        ),
        value: Pattern::new(PHONE_NUMBER),
        check: |number| (7..=15).contains(&count_digits(number)) && !is_date_or_decimal(number),
    },
    // These verbs also stand before other numbers, so the number must start as a phone's does.
    Kind {
        marker: PHONE,
        label: Pattern::new(
            r"(?i) call (?: \ (?: me|him|her|us|back ) )? | reach\ (?: me|him|her|us ) | sms | dial | r[uü]e?ckruf
              | erreichbar | anrufen
              | r?appele[rz] | joignable | ll[aá]ma(?: r|me )? | chiama(?: re|mi )? | bel | ring | zadzwo[nń]
              | [ck]onta[ck]to? | contatto
              | (?: my|his|her|your|their )\ number | (?: mon|son|votre )\ numéro | (?: mi|su|tu )\ número
              | (?: mio|suo )\ numero
              | (?: meine|seine|ihre|deine|mijn|zijn|haar )\ nummer",
        ),
        value: Pattern::new(PHONE_NUMBER),
        check: |number| {
            let is_mobile = number.starts_with(['3', '6', '7']) && (9..=10).contains(&number.len());
            let is_phone_like = number.starts_with(['0', '(']) || number.contains(' ') || is_mobile;
            is_phone_like && (8..=13).contains(&count_digits(number)) && !is_date_or_decimal(number)
        },
    },
    Kind {
        marker: ID,
        label: Pattern::new(
            r"(?i) passport | reisepass | pass[\ -]?(?: nummer|nr ) | passeport | pasaporte | passaport[eo] | paspoort
              | paszport\w?
              | national[\ _-]?(?: id(?: entity )?|insurance|regist(?: er|ry ) ) | (?: id|identity )[\ _-]?card
              | (?: personal|citizen )[\ _-]?(?: id|code|number )
              | social[\ _-]?security | ssn | nino | ni[\ _-]number | nhs | utr
              | tax(?: payer )?[\ _-]?(?: id|number|no|code ) | tin | itin
              | driv(?: er'?s?|ing )[\ _-]?licen[cs]e | (?: health[\ _-]? )?insurance[\ _-]?(?: number|no|id )
              | steuer[\ _-]?(?: id(?: entifikations )?|nummer|nr ) | identifikationsnummer | id-?nr
              | (?: personal )?ausweis | f[uü]e?hrerschein
              | (?: sozial|renten|kranken )?versicher(?: ungs|ten )(?: nummer|nr ) | [skr]v-?(?: nr|nummer ) | ahv | avs
              | nir | insee | s[eé]cu(?: rit[eé]\ sociale )? | cni | carte\ d.identit[eé] | num[eé]ro\ fiscal
              | permis\ de\ conduire
              | dni | nie | nif | nuss | seguridad\ social | codice[\ _]?fiscale | carta\ d.identit[aà]
              | cart[aã]o\ de\ cidad[aã]o | cpf | curp
              | bsn | burgerservice | sofi | rrn | rijksregister | registre\ national | niss | insz | rijbewijs
              | pesel | nip | dow[oó]d(?: u )?(?: \ osobist\w+ )? | rodn[eé][\ _][cč][ií]slo | cnp | egn | oib
              | em[sš]o | jmbg | amka | αμκα | afm | αφμ | егн | taj
              | person[\ _]?(?: nummer|nr ) | cpr | f[oø]dsels | henkil[oö]tunnus | hetu | kennitala | isikukood
              | asmens\ kodas | personas\ kods
              | kimlik | (?: id|identity|identification )[\ _-]?(?: number|no\b )
              | n[uú]mero\ de\ (?: identidad|identificación )
              | pps(?: n )? | aadhaar | 주민(?: 등록 )?번호 | 여권번호",
        ),
        value: Pattern::new(
            r"^ (?: [A-Z]{1,6}[\ -]? | [a-z]{1,6} )? \d [[:alnum:]]*
              (?: [\ ./-] [A-Z]?\d[0-9A-Z]* | [\ -][A-Z]\b | -[a-z]\b ){0,7}",
        ),
        check: |id| count_digits(id) >= 4 && (7..=24).contains(&id.len()) && !is_date_or_decimal(id),
    },
    Kind {
        marker: BIRTH,
        label: Pattern::new(
            r"(?i) date[\ _-]?of[\ _-]?birth | birth[\ _-]?(?: date|day ) | d\.?o\.?b | born | geburts(?: datum|tag )
              | geboren | geb\.(?: -?datum )?
              | naissance | n[eé]e?(?: \(e\) )?\ le | nacimiento | nacid[oa]\ el | nascita | nat[oa]\ il | nascimento
              | geboortedatum
              | urodzenia | f[oö]delsedatum | f[oø]dselsdato | syntym[aä]aika | narozen[ií] | 생년월일",
        ),
        value: Pattern::new(
            r"^(?: \d{4}[./-]\d\d?[./-]\d\d? (?: T[\d:.]+Z? )? | \d\d?[./-]\ ?\d\d?[./-]\ ?(?: \d{4}|\d\d ) | \d{8}
              | \d{6}
                 | \d\d?(?: \.|st|nd|rd|th|er )? [\ -] (?: de\ |of\  )? [A-Za-zäéû]{3,10}\.? ,? [\ -] (?: de\  )? \d{4}
                 | [A-Z][a-z]{2,8}\.? \ \d\d?(?: st|nd|rd|th )? ,?\ \d{4} )",
        ),
        check: |_| true,
    },
    Kind {
        marker: ADDRESS,
        label: Pattern::new(
            r"(?i) post(?: al )?[\ _-]?code | zip(?: [\ _-]?code | [\x22\x27]: ) | plz | postleitzahl
              | code[\ _]postal | c[oó]digo[\ _]postal",
        ),
        value: Pattern::new(
            r"^(?: \d\d-?\d{2,3} (?: -\d{3,4} | \ ?[A-Z]{2}\b )? | [A-Z]{1,2}\d[A-Z0-9]?\ ?\d[A-Z]{2} )",
        ),
        check: |_| true,
    },
    // An account under its label counts even with a slip in its digits, or in a national form.
    Kind {
        marker: IBAN,
        label: Pattern::new(
            r"(?i) iban | konto(?: nummer|-?nr ) | bank[\ _-]?account | rekeningnummer | num[eé]ro\ de\ compte",
        ),
        value: Pattern::new(r"^(?: [A-Z]{2}\d\d (?: \ ?[A-Z0-9]{4} ){2,7} (?: \ ?\d{1,3} )? | \d{7,12} )"),
        check: |account| count_digits(account) >= 7,
    },
    Kind {
        marker: CARD,
        label: Pattern::new(r"(?i) cv[vc]2? | kartenprüf(?: nummer|ziffer )"),
        value: Pattern::new(r"^ \d{3,4}"),
        check: |_| true,
    },
    // A card under its label counts even with a slip in its digits.
    Kind {
        marker: CARD,
        label: Pattern::new(r"(?i) card[\ _-]?number | kreditkarte | kartennummer"),
        value: Pattern::new(r"^ \d{4} (?: [\ -]?\d ){9,15}"),
        check: |_| true,
    },
];

/// What may stand between a label and its value: words such as "number" and "is", and punctuation.
static GAP: Pattern = Pattern::new(
    r#"^ (?i: [\ _-]? (?: number|nummer|numer|num[eé]ro|n[uú]mero|num|nr|no|n[°º]|id|home|work|mobile|privat ) ){0,2}
       s? (?: _?\d\b["':=] )?
       # A remark in brackets, or whose number it is.
       (?: \ \( [^()\d\n]{1,20} \)
         | \ (?: of|for|des|der|von|du|de|del|van ) (?: \ [^\s\d:]{1,20} ){1,2} (?: \ ?: | \ is | \ ist | \ est ) )?
       (?: \.? \ (?i: is|ist|lautet|est(?: \ le )?|es(?: \ el )?|è|är|er|to|on|at|am|op|au|le|al|unter|an ) [:\ ] )?
       [\ \t"'*.:=\#>|(\[：]{0,12}"#,
);

pub(super) fn find(text: &str) -> Vec<Finding> {
    let of_kind = |kind: &'static Kind| {
        let labels = kind.label.regex().find_iter(text).filter(|label| is_label(text, label.start()));
        labels.filter_map(|label| value_after(kind, text, label.end())).map(|range| (range, kind.marker))
    };
    KINDS.iter().flat_map(of_kind).collect()
}

/// Whether a word, or a hump of an identifier, starts here, and is not the end of "tool call".
fn is_label(text: &str, at: usize) -> bool {
    let is_hump = text[at..].starts_with(char::is_uppercase) && text[..at].ends_with(char::is_lowercase);
    let owner = text[..at].strip_suffix([' ', '_', '-']).unwrap_or(&text[..at]);
    let is_program_call = ["tool", "Tool", "function", "API"].iter().any(|word| owner.ends_with(word));
    (is_hump || !text[..at].ends_with(is_spaced)) && !is_program_call
}

fn value_after(kind: &Kind, text: &str, label_end: usize) -> Option<Range<usize>> {
    let rest = ahead(text, label_end, MAX_REACH);
    let gap = GAP.length(rest)?;
    // A `phone_number_id` is a record's, and no phone's.
    if kind.marker == PHONE
        && rest[..gap].to_lowercase().trim_end_matches(|sign: char| !sign.is_alphabetic()).ends_with("id")
    {
        return None;
    }
    let start = label_end + gap;
    let rest = &rest[gap..];
    // A bracket may be the number's own.
    let start = start - usize::from(text[..start].ends_with('(') && kind.marker == PHONE && rest.contains(')'));
    let value = &text[start..start + kind.value.length(ahead(text, start, MAX_REACH))?];
    (kind.check)(value).then(|| start..start + value.len())
}

fn is_date_or_decimal(text: &str) -> bool {
    let first_word = text.split(' ').next().unwrap_or(text);
    let lengths: Vec<_> = first_word.split(['.', '-', '/']).map(str::len).collect();
    let is_decimal = lengths.len() == 2 && first_word.contains('.') && !text.starts_with('0');
    is_decimal
        || matches!(lengths[..], [4, 2, 2] | [2, 2, 4] | [1 | 2, 1, ..])
        || text.parse::<std::net::Ipv4Addr>().is_ok()
}
