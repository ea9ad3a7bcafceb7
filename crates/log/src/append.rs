//! Gives entries their places in a log. Every record is written here.

use ed25519_dalek::{Signer, SigningKey, VerifyingKey};
use rayon::prelude::*;
use whosent_analysis::Change;
use whosent_evidence::{
    Checkpoint, Header, Kind, PartName, SignedCheckpoint, Timestamp, VerifierKey,
    merkle::{self, Frontier},
    signing_message,
};
use whosent_store as store;
use whosent_store::{
    Head, Transaction,
    records::{self, Columns, NewRows, Signed, Stored, StoredHeader},
    system_of,
};

use crate::{
    Error, Ledger,
    actor::Actor,
    affected,
    entry::{Entry, SaltedPart},
    keys::signing::LogKey,
    notices, protection,
};

/// Handing so few to another thread takes longer than sealing them.
const SEALED_IN_PLACE: usize = 32;
const SEALED_PER_STEP: usize = 200;
/// Counting and sweeping in batches keeps them out of most commits.
const MOST_UNCOUNTED: u64 = 512;

/// A log under its write lock, which lasts as long as the transaction that took it.
///
/// Nothing is durable until that transaction commits, and no header, signature or checkpoint made here may leave the
/// process before then: after a rollback, another record takes the same index.
pub struct LockedLog {
    ledger: Ledger,
    head: Head,
    tree: Frontier,
    key: SigningKey,
    /// Set while the log changes its key.
    next_key: Option<SigningKey>,
    recorded: Timestamp,
}

impl LockedLog {
    pub async fn lock(ledger: &Ledger, transaction: &mut Transaction, name: &str) -> Result<Self, Error> {
        let head = store::logs::lock(transaction, name).await?;
        if head.is_closed() {
            return Err(Error::closed(&head));
        }
        let (tree, key) = signed_tree(ledger, &head)?;
        ledger.journal().require_reached_by(&head)?;
        // A key is destroyed only when no open log has it, so this database is from before a rotation.
        let key = ledger.keys().secret_of(&key).ok_or_else(|| Error::behind(name))?;
        // A clock that was set back must not put a record before the one that it follows.
        let recorded = ledger.now().max(head.last_recorded);
        Ok(Self { ledger: ledger.clone(), head, tree, key, next_key: None, recorded })
    }

    pub fn head(&self) -> &Head {
        &self.head
    }

    /// The time that the appended records will bear.
    pub fn recorded(&self) -> Timestamp {
        self.recorded
    }

    /// Commits the record that retires the key in force, under a checkpoint by the next. Returns its verifier key.
    pub async fn rotate(self, transaction: Transaction, next: &SigningKey) -> Result<String, Error> {
        let key = log_key(&self.head.checkpoint.origin, next)?.to_string();
        let entry = Entry::own(
            Kind::KeyRotation,
            Change::Rotated,
            &Actor::Operator,
            "rotated the signing key",
            self.ledger.keys(),
        )?;
        Self { next_key: Some(next.clone()), ..self }.commit(transaction, vec![entry]).await?;
        Ok(key)
    }

    /// As [`Self::commit_events`]. The protections that the transaction made are in the journal too.
    pub async fn commit(self, mut transaction: Transaction, entries: Vec<Entry>) -> Result<(Head, Vec<Stored>), Error> {
        let ledger = self.ledger.clone();
        let changes_aliases = entries.iter().any(|entry| entry.kind == Kind::Alias);
        let protections = protection::unjournalled(&ledger, &mut transaction, changes_aliases).await?;
        let committed = self.commit_events(transaction, entries).await?;
        protection::write_to_journal(&ledger, protections).await?;
        Ok(committed)
    }

    /// As [`Self::append`]. What it returns is on disk, and its checkpoint is in the journal.
    pub async fn commit_events(
        self,
        mut transaction: Transaction,
        entries: Vec<Entry>,
    ) -> Result<(Head, Vec<Stored>), Error> {
        let ledger = self.ledger.clone();
        let (head, records) = self.append(&mut transaction, entries).await?;
        transaction.commit().await?;
        ledger.journal().keep_checkpoint(&head)?;
        Ok((head, records))
    }

    /// Returns the new head, and the records without their parts.
    pub async fn append(
        self,
        transaction: &mut Transaction,
        mut entries: Vec<Entry>,
    ) -> Result<(Head, Vec<Stored>), Error> {
        if entries.is_empty() {
            return Ok((self.head, Vec::new()));
        }
        notices::queue(transaction, &self.head, &entries).await?;
        let graded = entries.iter().filter(|entry| entry.facts.attribution.is_some());
        let senders = graded.filter_map(|entry| entry.person.as_ref()).collect();
        let has_new_sender =
            store::names::insert(transaction, self.head.id, self.head.checkpoint.size, senders).await?;
        let has_new_affected = affected::add_parts(transaction, self.ledger.keys(), &self.head, &mut entries).await?;
        let old_size = self.head.checkpoint.size;
        let (log, records) = self.store(transaction, entries).await?;
        let mut head = log.signed_head()?;
        store::event_index::add(transaction, head.id, &records).await?;
        store::word_filters::note_growth(transaction, head.id, old_size..head.checkpoint.size).await?;
        if head.checkpoint.size.saturating_sub(head.counted) >= MOST_UNCOUNTED {
            store::logs::note_growth(transaction, head.counted..head.checkpoint.size).await?;
            store::event_index::sweep(transaction, head.id, head.counted..head.checkpoint.size).await?;
            let size = head.checkpoint.size;
            store::tallies::count_up_to(transaction, &mut head, size).await?;
        }
        store::logs::save(transaction, &head, (has_new_sender || has_new_affected).then_some(old_size)).await?;
        Ok((head, records))
    }

    /// While one step's records are inserted, the next step's are signed.
    async fn store(mut self, transaction: &mut Transaction, entries: Vec<Entry>) -> Result<(Self, Vec<Stored>), Error> {
        let mut entries = entries.into_iter();
        let (mut records, mut rows) =
            if entries.len() <= SEALED_IN_PLACE { self.seal(entries.by_ref().collect())? } else { Default::default() };
        while entries.len() > 0 {
            let step = entries.by_ref().take(SEALED_PER_STEP).collect();
            let sealing = tokio::task::spawn_blocking(move || self.seal(step).map(|sealed| (self, sealed)));
            records::insert(transaction, rows).await?;
            let sealed;
            (self, (sealed, rows)) = sealing.await.map_err(Error::internal)??;
            records.extend(sealed);
        }
        records::insert(transaction, rows).await?;
        Ok((self, records))
    }

    fn seal(&mut self, entries: Vec<Entry>) -> Result<(Vec<Stored>, NewRows), Error> {
        let (mut records, headers): (Vec<Stored>, Vec<String>) =
            entries.into_iter().map(|entry| self.place(entry)).collect::<Result<_, _>>()?;
        let key = &self.key;
        records.par_iter_mut().zip(headers).with_min_len(SEALED_IN_PLACE).for_each(|(record, header)| {
            record.signed.signature = key.sign(&signing_message(&header)).to_bytes().into();
        });
        let rows = NewRows::take_from(self.head.id, &mut records);
        Ok((records, rows))
    }

    fn signed_head(mut self) -> Result<Head, Error> {
        self.head.checkpoint = Checkpoint { size: self.tree.size(), root: self.tree.root(), ..self.head.checkpoint };
        let key = self.next_key.as_ref().unwrap_or(&self.key);
        self.head.note = self.head.checkpoint.sign(key).map_err(Error::internal)?;
        self.ledger.keys().remember_note(&self.head.note, key.verifying_key());
        self.head.frontier = self.tree.to_bytes();
        self.head.last_recorded = self.recorded;
        Ok(self.head)
    }

    /// Returns the record, and the text of its header, which is yet to be signed.
    fn place(&mut self, mut entry: Entry) -> Result<(Stored, String), Error> {
        let recorded = self.recorded;
        entry.facts.claimed_time = entry.time.filter(|&time| time > recorded);
        entry.parts.insert(PartName::Facts, SaltedPart::new(PartName::Facts, &entry.facts, self.ledger.keys())?);
        let header = Header {
            v: Header::VERSION,
            log: self.head.checkpoint.origin.clone(),
            index: self.tree.size(),
            joins: entry.joins,
            prev: self.head.last_leaf,
            kind: entry.kind.to_string(),
            recorded,
            occurred: entry.time.map_or(recorded, |time| time.min(recorded)),
            parts: entry.parts.iter().map(|(name, part)| (name.to_string(), part.commitment)).collect(),
            next_key: self
                .next_key
                .as_ref()
                .map(|key| log_key(&self.head.checkpoint.origin, key))
                .transpose()?
                .map(Into::into),
        };
        let text = header.text().map_err(Error::internal)?;
        self.head.last_leaf = merkle::leaf_hash(text.as_bytes());
        let hashes = self.tree.push(1, self.head.last_leaf).map_err(Error::internal)?;
        let columns = entry.columns.take().map(|columns| *columns).unwrap_or_else(|| {
            let alone = entry.preview(header.index);
            Columns::derive(&alone, &alone)
        });
        let record = Stored {
            keys: entry.keys,
            hashes: hashes.iter().flat_map(|hash| hash.0).collect(),
            signed: Signed {
                index: header.index,
                header: StoredHeader::new(&header, &text),
                kind: header.kind,
                recorded,
                occurred: header.occurred,
                signature: Vec::new(),
                removed: Vec::new(),
                session: columns.session.clone(),
                group: columns.joins.unwrap_or(header.index),
                parts: entry.parts.into_iter().map(|(name, part)| (name, part.stored)).collect(),
            },
            columns,
        };
        Ok((record, text))
    }
}

/// `key` is the public key, or the secret one.
pub(crate) fn log_key(origin: &str, key: &impl LogKey) -> Result<VerifierKey, Error> {
    VerifierKey::for_log(origin, key.public()).map_err(Error::internal)
}

/// The stored tree and the key in force, if this installation signed it. Otherwise someone who can write to the
/// database, and has no key, could swap the tree and have the next append sign it for them.
pub fn signed_tree(ledger: &Ledger, head: &Head) -> Result<(Frontier, VerifyingKey), Error> {
    let damaged = |problem: &str| Error::from(store::Error::unsound_head(&head.name, problem));
    let note: SignedCheckpoint = head.note.parse().map_err(|error| store::Error::unsound_head(&head.name, error))?;
    let Checkpoint { origin, size, root } = note.claimed();
    let keys = ledger.keys();
    let key = keys.signer_of_note(&head.note, &note)?;
    let key = key
        .ok_or_else(|| damaged("no key in the key folder signed its checkpoint; is the file of a rotation missing?"))?;
    let first_key = keys.public_key(|key| log_key(origin, key).is_ok_and(|key| key.to_string() == head.key))?;
    if origin.split('/').nth(1) != Some(system_of(&head.name)) || first_key.is_none() {
        return Err(damaged("its checkpoint or key is another log's"));
    }
    let tree = Frontier::from_bytes(*size, &head.frontier).filter(|tree| tree.root() == *root);
    Ok((tree.ok_or_else(|| damaged("its tree is not the one that was signed"))?, key))
}
