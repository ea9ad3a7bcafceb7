//! A copy of a whole log's bundle, and what someone with the signing key can do to it.

use anyhow::{Context, Result, bail};
use base64::{Engine, prelude::BASE64_STANDARD};
use ed25519_dalek::{Signer, SigningKey};
use whosent_evidence::{
    Checkpoint, Hash, Header, Part, PartName, SALT_BYTES, SignedCheckpoint,
    bundle::{Head, Line, RecordLine},
    json,
    merkle::{self, Frontier},
    signing_message,
};

#[derive(Clone)]
pub struct Forgery {
    pub head: Head,
    pub records: Vec<RecordLine>,
}

impl Forgery {
    pub fn of(bundle: &str) -> Result<Self> {
        let mut lines = bundle.lines();
        let head = Head::parse(lines.next().unwrap_or_default())?;
        let record =
            |line| if let Line::Record(record) = Line::parse(line)? { Ok(record) } else { bail!("it has a skip") };
        Ok(Self { head, records: lines.map(record).collect::<Result<_>>()? })
    }

    /// Changes the first such part for which `edit` has a new text, and returns its record's index.
    pub fn edit(&mut self, name: PartName, edit: impl Fn(&str) -> Option<String>) -> Result<usize> {
        let mut parts = self
            .records
            .iter_mut()
            .enumerate()
            .filter_map(|(index, record)| Some((index, record.parts.get_mut(name.as_str())?)));
        parts
            .find_map(|(index, part)| edit(&part.data).map(|data| part.data = data).map(|()| index))
            .context("no record fits")
    }

    /// Makes every commitment, link, signature and the checkpoint fit again. The anchors no longer would, so they go.
    pub fn sign_again(&mut self, key: &SigningKey) -> Result<()> {
        let mut prev = Hash::ZERO;
        for record in &mut self.records {
            let mut header = Header { prev, ..Header::parse(&record.header)? };
            for (name, part) in &record.parts {
                let salt: [u8; SALT_BYTES] = BASE64_STANDARD.decode(&part.salt)?[..].try_into()?;
                header.parts.insert(name.clone(), Part::commit(&salt, &part.data));
            }
            record.header = json::canonical(&header)?;
            record.signature = BASE64_STANDARD.encode(key.sign(&signing_message(&record.header)).to_bytes());
            prev = merkle::leaf_hash(record.header.as_bytes());
        }
        let origin = self.checkpoint()?.claimed().origin.clone();
        let size = self.records.len() as u64;
        let mut tree = Frontier::default();
        self.records
            .iter()
            .try_for_each(|record| tree.push(1, merkle::leaf_hash(record.header.as_bytes())).map(drop))?;
        self.head.checkpoint = Checkpoint { origin, size, root: tree.root() }.sign(key)?;
        self.head.anchors.clear();
        self.head.run.iter_mut().for_each(|run| run.last = size - 1);
        Ok(())
    }

    pub fn checkpoint(&self) -> Result<SignedCheckpoint> {
        Ok(self.head.checkpoint.parse()?)
    }

    pub fn bundle(&self) -> Result<String> {
        let records = self.records.iter().map(serde_json::to_string);
        [serde_json::to_string(&self.head)].into_iter().chain(records).map(|line| Ok(line? + "\n")).collect()
    }
}
