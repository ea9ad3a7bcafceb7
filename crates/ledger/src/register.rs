//! What the operator declares about each system. Each change is a record.

use whosent_evidence::{Kind, PartName, figures::Declared, law::Declaration};
use whosent_redact::without_secrets;

use crate::{
    Error, Ledger, Viewer,
    entry::Entry,
    ingest::summarise,
    writing::{Case, Writing},
};

const MAX_LINE_BYTES: usize = 900;

impl Case for Declaration {
    const KIND: Kind = Kind::Declaration;
}

impl Ledger {
    /// A high-risk system's policy is marked so too, since that is what makes erasure wait for the six months.
    pub async fn declare(
        &self,
        by: &Viewer,
        system: &str,
        declaration: Declaration,
        purpose: &str,
        overseer: &str,
    ) -> Result<(), Error> {
        let head = self.governed(by, system).await?;
        let declaration = declaration.checked().map_err(Error::Invalid)?;
        let summary = Declaration::summary(&one_line("the purpose", purpose)?, &one_line("who oversees it", overseer)?);
        let mut entry = Entry::own(Kind::Declaration, "declared", by, "declared the system", &self.0.keys)?;
        entry.facts.declaration = Some(declaration.clone().into());
        entry.add(PartName::Summary, Some(summarise(&summary)), &self.0.keys)?;
        let mut policy = self.policy_in(&mut *self.0.database.read().await?, head.id).await?;
        if declaration.high_risk && !std::mem::replace(&mut policy.is_high_risk, true) {
            self.set_policy(by, system, policy, Some("The system was declared high-risk")).await?;
        }
        let mut writing = Writing::begin(self, system).await?;
        let index = writing.push(entry);
        writing.save(index, &declaration).await?;
        writing.commit().await
    }

    /// Newest first. They describe the system, so no period limits them.
    pub async fn declarations(&self, by: &Viewer, system: &str) -> Result<Vec<Declared>, Error> {
        let (reader, mut all) = (self.reader(by, system).await?, Vec::new());
        let cases = self.cases::<Declaration>(&mut *self.0.database.read().await?, reader.head().id).await?;
        for (index, _) in cases.into_iter().filter(|&(index, _)| index < reader.head().checkpoint.size) {
            all.extend(Declared::of(&*reader.background(index).await?));
        }
        Ok(all)
    }
}

fn one_line(what: &str, typed: &str) -> Result<String, Error> {
    let line = without_secrets(&typed.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned();
    let fits = (1..=MAX_LINE_BYTES).contains(&line.len());
    fits.then_some(line).ok_or_else(|| Error::Invalid(format!("give {what}, in up to {MAX_LINE_BYTES} bytes")))
}
