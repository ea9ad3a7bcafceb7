//! A declaration, and what follows from it, in words.

use chrono::NaiveDate;
use whosent_analysis::{
    figures::Declared,
    law::{Binding, Provision, dates},
};
use whosent_document::{Block, Cell, Tone};
use whosent_evidence::{Circumstance, Declaration, Hours};

use super::{Report, words::joined};
use crate::{Language, language::say};

impl Language {
    pub fn risk_class(self, declared: &Declaration) -> String {
        let class = say!(self, if declared.high_risk { "class-high" } else { "class-other" });
        let with_annex = |point: &String| say!(self, "class-with-annex", class = &*class, annex = self.annex(point));
        declared.annex.as_ref().map_or(class.clone(), with_annex)
    }

    /// The point's number, and what it covers.
    pub fn annex(self, point: &str) -> String {
        let id: String = point.chars().filter(char::is_ascii_alphanumeric).collect();
        self.try_say(&format!("annex-{id}"), &[]).unwrap_or_else(|| point.into())
    }

    pub fn role(self, declared: &Declaration) -> String {
        say!(self, format!("role-{}", declared.operator))
    }

    pub fn circumstance(self, circumstance: Circumstance) -> String {
        say!(self, format!("circumstance-{circumstance}"))
    }

    /// The declared role's leading provision, and whether it binds.
    pub fn headline(self, declared: Option<&Declaration>, today: NaiveDate) -> (String, Cell) {
        let provision = Provision::leading(declared);
        (say!(self, "article", number = self.provision(provision).0), self.binding(provision.binding(declared), today))
    }

    /// Each provision that concerns such a system, and whether it binds.
    pub fn provisions(self, declared: &Declaration, today: NaiveDate) -> Vec<Block> {
        let row = |provision: Provision| {
            let (number, requirement) = self.provision(provision);
            vec![
                Tone::Strong.cell(number),
                Tone::Plain.cell(requirement),
                self.binding(provision.binding(Some(declared)), today),
            ]
        };
        let all = Provision::concerning(Some(declared)).into_iter();
        let rows = all.filter(|provision| !provision.is_biometric() || declared.is_remote_biometric()).map(row);
        vec![
            Tone::Quiet.paragraph(say!(self, "law-as-of", day = self.day(dates::STATED_AS_OF))),
            self.table(&[("article", 10), ("requirement", 45), ("binds", 45)], rows),
        ]
    }

    /// All that was declared.
    pub fn declaration(self, Declared { declaration, description, index, .. }: &Declared) -> Vec<(String, Cell)> {
        let plain = |text: String| Tone::Plain.cell(text);
        let day = |time: whosent_evidence::Timestamp| plain(self.day(time.utc().date_naive()));
        let optional = |text: &Option<String>| text.as_ref().map(|text| self.quoted(Some(text), *index));
        let circumstances: Cell =
            declaration.circumstances.iter().map(|&one| Tone::Plain.line(self.circumstance(one))).collect();
        let hours = declaration.hours.as_ref().map_or_else(|| say!(self, "hours-always"), |hours| self.hours(hours));
        let pairs = [
            ("entity", optional(&description.entity)),
            ("provider", optional(&description.provider)),
            ("version", optional(&description.version)),
            ("purpose", Some(self.quoted(description.purpose.as_deref(), *index))),
            ("role", Some(plain(self.role(declaration)))),
            ("class", Some(plain(self.risk_class(declaration)))),
            ("placed", Some(declaration.placed.map_or_else(|| plain(say!(self, "not-placed")), day))),
            ("changed", declaration.changed.map(day)),
            ("circumstances", (!circumstances.is_empty()).then_some(circumstances)),
            ("hours", Some(plain(hours))),
            ("overseer", Some(self.quoted(description.overseer.as_deref(), *index))),
        ];
        pairs.into_iter().filter_map(|(id, cell)| Some((say!(self, format!("label-{id}")), cell?))).collect()
    }

    /// The provision's number, and what it requires.
    pub(super) fn provision(self, provision: Provision) -> (String, String) {
        (say!(self, format!("number-{provision}")), say!(self, format!("requires-{provision}")))
    }

    /// An answer and its reason, as of that day.
    pub(super) fn binding(self, binding: Binding, today: NaiveDate) -> Cell {
        let (answer, reason, day) = match binding {
            Binding::Undeclared => ("unknown", "undeclared".into(), None),
            Binding::NotHighRisk => ("no", "not_high_risk".into(), None),
            Binding::SectionB => ("no", "section_b".into(), None),
            Binding::NotBiometric => ("no", "not_biometric".into(), None),
            Binding::Waived => ("waived", "waived".into(), None),
            Binding::OtherParty(day) => ("other_party", "other_party".into(), Some(day)),
            Binding::AfterChange(day) => ("after_change", "after_change".into(), Some(day)),
            Binding::From(day, ground) => (if day <= today { "since" } else { "from" }, ground.to_string(), Some(day)),
        };
        let said = |id: String| say!(self, id, day = day.map(|day| self.day(day)).unwrap_or_default());
        vec![Tone::Strong.line(said(format!("binds-{answer}"))), Tone::Quiet.line(said(format!("because-{reason}")))]
    }

    pub(super) fn hours(self, hours: &Hours) -> String {
        let days = joined(hours.weekdays().map(|day| say!(self, format!("weekday-{day}"))));
        format!("{days} {} {}", hours.times().replace('-', "–"), hours.zone)
    }
}

pub fn system(report: &Report) -> Vec<Block> {
    let Some(declared) = &report.figures.governance.declared else { return Vec::new() };
    let source =
        say!(report, "declared-on", time = report.occasion.time(declared.time), record = declared.index.to_string());
    vec![
        Block::Heading(say!(report, "system-heading")),
        Block::Pairs(report.language().declaration(declared)),
        Block::Paragraph(Tone::Quiet.line(source).to_record(declared.index)),
    ]
}
