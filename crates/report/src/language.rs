//! The words, dates and numbers of a report. Each language is one Fluent file in `locales`.

use std::{fmt, str::FromStr, sync::LazyLock};

use chrono::{Datelike, NaiveDate};
use fluent_bundle::{FluentArgs, FluentResource, concurrent::FluentBundle};
use include_dir::{Dir, File, include_dir};
use whosent_document::numbers;

const ENGLISH: &str = "en";

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/locales");
static CATALOGUES: LazyLock<Vec<Catalogue>> = LazyLock::new(|| FILES.files().filter_map(Catalogue::read).collect());

/// `say!(report, "id", name = value)` gives that message in the language of anything that has one.
macro_rules! say {
    ($speaker:expr, $id:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $speaker.language().say(&$id, &[$((stringify!($name), $crate::language::Argument::from($value))),*])
    };
}
pub(crate) use say;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Language(&'static str);

pub(crate) enum Argument {
    /// A message gets it as text under its name, and for choosing a plural under its name and `-n`.
    Count(u64),
    Text(String),
}

struct Catalogue {
    code: &'static str,
    bundle: FluentBundle<FluentResource>,
}

impl Catalogue {
    fn read(file: &'static File) -> Option<Self> {
        let code = file.path().file_stem()?.to_str()?;
        let mut bundle = FluentBundle::new_concurrent(vec![code.parse().ok()?]);
        // A PDF would spell out the marks that isolate an argument.
        bundle.set_use_isolating(false);
        bundle.add_resource(FluentResource::try_new(file.contents_utf8()?.into()).ok()?).ok()?;
        Some(Self { code, bundle })
    }
}

impl Language {
    /// English first.
    pub fn all() -> Vec<Self> {
        let mut all: Vec<Self> = CATALOGUES.iter().map(|catalogue| Self(catalogue.code)).collect();
        all.sort_by_key(|language| (language.0 != ENGLISH, language.0));
        all
    }

    /// In itself.
    pub fn name(self) -> String {
        say!(self, "language")
    }

    pub fn day(self, date: NaiveDate) -> String {
        let month = say!(self, format!("month-{}", date.month()));
        say!(self, "format-day", day = u64::from(date.day()), month = month, year = date.year().to_string())
    }

    pub(crate) fn language(self) -> Self {
        self
    }

    /// A message that no file has is shown as its id in braces.
    pub(crate) fn say(self, id: &str, arguments: &[(&str, Argument)]) -> String {
        let said = self.try_say(id, arguments).or_else(|| Self::default().try_say(id, arguments));
        said.unwrap_or_else(|| format!("{{{id}}}"))
    }

    pub(crate) fn try_say(self, id: &str, arguments: &[(&str, Argument)]) -> Option<String> {
        let bundle = &CATALOGUES.iter().find(|catalogue| catalogue.code == self.0)?.bundle;
        let mut given = FluentArgs::new();
        for (name, argument) in arguments {
            match argument {
                Argument::Text(text) => given.set(*name, text),
                Argument::Count(count) => {
                    given.set(*name, self.number(*count));
                    given.set(format!("{name}-n"), *count);
                }
            }
        }
        Some(bundle.format_pattern(bundle.get_message(id)?.value()?, Some(&given), &mut Vec::new()).into())
    }

    pub(crate) fn number(self, count: u64) -> String {
        numbers::number(count).replace(',', &say!(self, "format-thousands"))
    }

    pub(crate) fn share(self, part: u64, whole: u64) -> String {
        let share = numbers::share(part, whole);
        share.replace('.', &say!(self, "format-decimal")).replace('%', &say!(self, "format-percent"))
    }
}

impl Default for Language {
    fn default() -> Self {
        Self(ENGLISH)
    }
}

impl FromStr for Language {
    type Err = String;

    /// A region, as in `de-AT`, makes no difference.
    fn from_str(text: &str) -> Result<Self, String> {
        let all = Self::all();
        let code = text.trim().split(['-', '_']).next().unwrap_or_default();
        all.iter().copied().find(|language| language.0.eq_ignore_ascii_case(code)).ok_or_else(|| {
            format!("the language is one of {}", all.iter().map(|language| language.0).collect::<Vec<_>>().join(", "))
        })
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl From<u64> for Argument {
    fn from(count: u64) -> Self {
        Self::Count(count)
    }
}

impl From<usize> for Argument {
    fn from(count: usize) -> Self {
        Self::Count(count as u64)
    }
}

impl From<String> for Argument {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Argument {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}
