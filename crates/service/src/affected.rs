//! What a system did about one affected person, session by session.

use whosent_analysis::Record;
use whosent_evidence::{Kind, PartName};
use whosent_governance::{Filter, Readable, Reader};
use whosent_log::Error;

const MAX_ADDED_PER_KIND: u64 = 200;

pub struct SessionRecords {
    pub session: Option<String>,
    /// The oldest first.
    pub records: Vec<Record>,
}

/// Groups the records about a person, the latest session first. A source seldom says whom a prompt or an approval is
/// about, so each session also gets its prompts, replies and oversight that name nobody.
pub async fn group_by_session(
    reader: &Reader,
    newest_first: Vec<Readable>,
    pseudonyms: &[String],
) -> Result<Vec<SessionRecords>, Error> {
    let mut groups = Vec::<SessionRecords>::new();
    for record in newest_first.into_iter().map(Readable::into_record) {
        let session = record.facts.as_ref().and_then(|facts| facts.session.clone());
        match groups.iter_mut().find(|group| group.session == session) {
            Some(group) => group.records.push(record),
            None => groups.push(SessionRecords { session, records: vec![record] }),
        }
    }
    let is_relevant = |record: &Record| {
        record.part(PartName::About).is_none() || record.about.iter().any(|about| pseudonyms.contains(about))
    };
    for SessionRecords { session, records } in &mut groups {
        let kinds: [&[Kind]; 2] = [&[Kind::Prompt, Kind::Reply], &Kind::OVERSIGHT];
        for kinds in kinds.into_iter().filter(|_| session.is_some()) {
            let filter = Filter { session: session.clone(), kinds: kinds.into(), ..Filter::default() };
            let page = reader.list(&filter, None, MAX_ADDED_PER_KIND).await?;
            records.extend(page.records.into_iter().map(Readable::into_record).filter(is_relevant));
        }
        records.sort_by_key(|record| (record.header.occurred, record.header.index));
        records.dedup_by_key(|record| record.header.index);
    }
    Ok(groups)
}
