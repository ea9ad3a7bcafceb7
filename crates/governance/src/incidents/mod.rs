//! Incident files: what a responder has pinned and assessed. Each change is a record.

pub(crate) mod steps;

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;
use roaring::RoaringTreemap;
use steps::IncidentStep;
use whosent_analysis::Change;
use whosent_evidence::{Kind, Period};
use whosent_identity::{Role, Viewer};
use whosent_log::{Error, Ledger, LogTransaction, cases};

use crate::{
    holds,
    model::{
        extent::Extent,
        hold::Hold,
        incident::{Incident, Pin},
    },
    permissions::{self, name_of, needs},
    read::{Readable, Reader, access, export::Export},
    wording::stated,
};

/// A pinned session can be of any length. The bundle holds it all.
const MAX_SHOWN: usize = 400;
const HOLD_REVIEW: TimeDelta = TimeDelta::days(30);

pub struct Timeline {
    /// Those that were pinned singly come first, so that a long session never pushes them out.
    pub records: Vec<Readable>,
    pub count: u64,
    /// The file's own records.
    pub history: Vec<Readable>,
}

/// Those that were opened and last changed within the viewer's periods, or opened by them. Newest first.
pub async fn list(ledger: &Ledger, by: &Viewer, system: &str) -> Result<Vec<(u64, Incident)>, Error> {
    let head = permissions::system_for(ledger, by, system).await?;
    let mut all = cases::load::<Incident>(ledger, head.id).await?;
    all.retain(|(_, incident)| {
        let life = Period { from: Some(incident.opened), to: Some(incident.changed.plus(TimeDelta::microseconds(1))) };
        by.read_scope(system).covers(life) || by.name() == Some(&incident.by)
    });
    Ok(all)
}

pub async fn find(ledger: &Ledger, by: &Viewer, system: &str, index: u64) -> Result<Incident, Error> {
    let found = list(ledger, by, system).await?.into_iter().find(|&(own, _)| own == index);
    found.map(|(_, incident)| incident).ok_or_else(|| Error::NotFound(format!("there is no incident file {index}")))
}

/// Returns the index of its record, by which it is known.
pub async fn open(ledger: &Ledger, by: &Viewer, system: &str, title: &str) -> Result<u64, Error> {
    keeper(ledger, by, system).await?;
    let mut transaction = LogTransaction::begin(ledger, system).await?;
    let title = stated(&transaction.redactor, "a title", title)?;
    let opened = transaction.log.recorded();
    let index = transaction.deed(
        Kind::IncidentFile,
        Change::Opened,
        by.actor(),
        &format!("opened an incident file: {title}"),
        None,
    )?;

    transaction
        .save(
            index,
            &Incident {
                title,
                by: name_of(by),
                opened,
                changed: opened,
                assessment: None,
                reported: BTreeMap::new(),
                pins: Vec::new(),
                holds: Vec::new(),
                closed: None,
            },
        )
        .await?;
    transaction.commit().await.map(|()| index)
}

pub async fn change(ledger: &Ledger, by: &Viewer, system: &str, index: u64, step: IncidentStep) -> Result<(), Error> {
    let reader = keeper(ledger, by, system).await?;
    find(ledger, by, system, index).await?;
    match &step {
        IncidentStep::PinRecord(record) if !reader.covers(&*reader.record(*record).await?) => {
            return Err(Error::Forbidden("that record lies outside the period of your role".into()));
        }
        IncidentStep::PinSession(id) => reader.extent_on_record(&Extent::Session(id.clone())).await.map(drop)?,
        _ => {}
    }
    let mut transaction = LogTransaction::begin(ledger, system).await?;
    let mut incident = transaction.case::<Incident>(index).await?;
    let adds_records = matches!(step, IncidentStep::PinRecord(_) | IncidentStep::PinSession(_));
    let (change, deed) = incident.take(step, by, &transaction)?;
    transaction.deed(Kind::IncidentFile, change, by.actor(), &deed, Some(index))?;
    transaction.save(index, &incident).await?;
    transaction.commit().await?;
    // A file that is held stays held as a whole.
    if adds_records && !held_for(ledger, by, system, &incident).await?.is_empty() {
        hold_pins(ledger, by, system, index).await?;
    }
    Ok(())
}

/// Holds each pinned session, and the session of each pinned record, or else its instant.
pub async fn hold(ledger: &Ledger, by: &Viewer, system: &str, index: u64) -> Result<(), Error> {
    match hold_pins(ledger, by, system, index).await? {
        0 => Err(Error::Conflict("nothing is pinned that is not held already".into())),
        _ => Ok(()),
    }
}

/// What would have to be held for the file's holds to cover all that is pinned.
pub async fn unheld_pins(
    ledger: &Ledger,
    by: &Viewer,
    system: &str,
    incident: &Incident,
) -> Result<Vec<Extent>, Error> {
    let reader = access::counting_reader(ledger, by, system).await?;
    let held = held_for(ledger, by, system, incident).await?;
    let mut unheld = Vec::new();
    for pin in &incident.pins {
        let extent = match pin {
            Pin::Note { .. } => continue,
            Pin::Session(id) => Extent::Session(id.clone()),
            Pin::Record(record) => {
                let record = reader.record(*record).await?.into_record();
                let instant = Period {
                    from: Some(record.header.occurred),
                    to: Some(record.header.occurred.plus(TimeDelta::microseconds(1))),
                };
                record.facts.and_then(|facts| facts.session).map_or(Extent::Period(instant), Extent::Session)
            }
        };
        if !held.contains(&extent) && !unheld.contains(&extent) && reader.count(&extent.filter()).await? > 0 {
            unheld.push(extent);
        }
    }
    Ok(unheld)
}

/// What the file's holds that are in force cover.
async fn held_for(ledger: &Ledger, by: &Viewer, system: &str, incident: &Incident) -> Result<Vec<Extent>, Error> {
    let log = permissions::system_for(ledger, by, system).await?.id;
    let holds = cases::load::<Hold>(ledger, log).await?.into_iter();
    Ok(holds
        .filter(|(own, hold)| incident.holds.contains(own) && hold.released.is_none())
        .map(|(_, hold)| hold.extent)
        .collect())
}

/// Returns how many holds it placed.
async fn hold_pins(ledger: &Ledger, by: &Viewer, system: &str, index: u64) -> Result<usize, Error> {
    keeper(ledger, by, system).await?;
    let unheld = unheld_pins(ledger, by, system, &find(ledger, by, system, index).await?).await?;
    for extent in &unheld {
        let hold = holds::place(
            ledger,
            by,
            system,
            extent.clone(),
            &format!("Incident file {index}"),
            ledger.now().plus(HOLD_REVIEW),
        )
        .await?;
        let mut transaction = LogTransaction::begin(ledger, system).await?;
        let mut incident = transaction.case::<Incident>(index).await?;
        incident.holds.push(hold);
        transaction.deed(
            Kind::IncidentFile,
            Change::Held,
            by.actor(),
            &format!("placed hold {hold} for this file"),
            Some(index),
        )?;
        transaction.save(index, &incident).await?;
        transaction.commit().await?;
    }
    Ok(unheld.len())
}

/// The file's keepers may take it away too, though a responder exports nothing else.
pub async fn export(
    ledger: &Ledger,
    by: &Viewer,
    system: &str,
    index: u64,
    wants_text: bool,
) -> Result<(Export, Incident), Error> {
    let reader = access::reader(ledger, by, system).await?;
    let incident = find(ledger, by, system, index).await?;
    let reader = if by.keeps_incidents(system) { reader } else { reader.narrowed_to(by.export_scope(system)) };
    let mut chosen = pinned(&reader, &incident).await?;
    chosen.extend(history_of(&reader, index).await?);
    Ok((reader.export_chosen(&format!("incident file {index}"), chosen, wants_text).await?, incident))
}

async fn keeper(ledger: &Ledger, by: &Viewer, system: &str) -> Result<Reader, Error> {
    permissions::system_for(ledger, by, system).await?;
    if by.keeps_incidents(system) { access::reader(ledger, by, system).await } else { Err(needs(Role::Responder)) }
}

pub async fn timeline(reader: &Reader, index: u64, incident: &Incident) -> Result<Timeline, Error> {
    let all = pinned(reader, incident).await?;
    let single: BTreeSet<u64> =
        incident.pins.iter().filter_map(|pin| if let Pin::Record(index) = pin { Some(*index) } else { None }).collect();
    let shown = single.iter().copied().chain(all.iter().filter(|index| !single.contains(index)).take(MAX_SHOWN));
    let history = history_of(reader, index).await?;
    Ok(Timeline {
        records: reader.several(shown.collect()).await?,
        count: all.len(),
        history: reader.several(history.into_iter().rev().take(MAX_SHOWN).collect()).await?,
    })
}

async fn pinned(reader: &Reader, incident: &Incident) -> Result<RoaringTreemap, Error> {
    let mut indexes = RoaringTreemap::new();
    for pin in &incident.pins {
        match pin {
            Pin::Record(index) => _ = indexes.insert(*index),
            Pin::Session(id) => reader.add_matching(&Extent::Session(id.clone()).filter(), 0, &mut indexes).await?,
            Pin::Note { .. } => {}
        }
    }
    Ok(indexes)
}

async fn history_of(reader: &Reader, index: u64) -> Result<Vec<u64>, Error> {
    Ok([vec![index], reader.caused_by(index, Kind::IncidentFile).await?].concat())
}
