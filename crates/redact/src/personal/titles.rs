//! Names after a title, a form of address, or the words with which people introduce themselves.

use super::{is_given_name, people::name_length};
use crate::{
    lazy::Pattern,
    marker::{Finding, NAME},
    text::{is_spaced, line_before},
};

/// One title or several, with the space after them. Letter case counts, since `MS` and `ms` are other things.
static TITLES: Pattern = Pattern::new(
    r"(?: (?: (?: Mrs?|Ms|Mx|Dr|Dra|Prof|Mme|Mlle|Sra|Srta|Dhr|Mevr )\.?
            | (?: M|Hr|Fr|Sr|Sig|Dott|Avv|Ing|Mag|Dipl\.-Ing|Rev|Mw|Dña|[dD]hr|[mM]evr|sig|dott )\. | [sS]ig\.ra
            | [dD]ott\.ssa | Prof\.ssa
            | Herrn? | Frau | Fräulein | Familie | Miss | Mister | Madam | Sir | Dame | Doctor | Doktor
            | Professor(?: in )?
            | [mM]onsieur | [mM]adame | [mM]ademoiselle | Maître | [dD]octeur
            | [sS]eñor(?: a|ita )? | Don | [dD]oña | [sS]enhora? | [sS]ignor(?: a|e|ina )? | [dD]ottor(?: e|essa )?
            | [mM]eneer | [mM]evrouw | (?: [dD]e|[gG]eachte|[bB]este )\ heer | Pan(?: i|a|u|ią|em )? | pani | [pP]aní
            | Fru | [dD]omnul | [dD]oamna
            | (?: [mM]y|[hH]is|[hH]er )\ name\ is | [mM]ein\ Name\ ist | [iI]ch\ heiße | [jJ]e\ m['’]appelle
            | [mM]e\ llamo | [mM]i\ chiamo
            | [mM]ijn\ naam\ is )
          \ + (?: (?: med|dent|jur|phil|rer|nat|h\.\ ?c )\.\ + )* | (?: Mrs?|Ms|Dr )\. )+",
);

pub(super) fn find(text: &str) -> Vec<Finding> {
    let name_after = |title: regex::Match<'_>| {
        let before = &text[..title.start()];
        // `M.` is also an initial, and the end of `10 A.M.`
        let is_initial = title.as_str().starts_with("M.") && follows_name_or_number(before);
        if is_initial || before.ends_with(|letter| is_spaced(letter) || "._".contains(letter)) {
            return None;
        }
        Some((title.end()..title.end() + name_length(&text[title.end()..], 2)?, NAME))
    };
    TITLES.regex().find_iter(text).filter_map(name_after).collect()
}

fn follows_name_or_number(before: &str) -> bool {
    let before = line_before(before, before.len(), 40);
    let word = before.trim_end().rsplit(' ').next().unwrap_or(before);
    is_given_name(word)
        || word.ends_with(|last: char| last.is_ascii_digit())
        || (word.len() == 2 && word.ends_with('.'))
}
