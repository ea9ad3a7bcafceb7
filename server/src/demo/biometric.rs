//! A system for remote biometric identification. One of its matches is acted on after a single person confirmed it.

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use whosent_analysis::event::Event;
use whosent_evidence::{Kind, Outcome};
use whosent_governance::pauses;
use whosent_identity::{Viewer, sources, systems};
use whosent_log::{Ledger, ingest};

use super::{
    history::Clock,
    script::{Script, person},
};

pub const SYSTEM: &str = "watchlist";
const GUARDS: [&str; 3] = ["Kasimir Figment", "Leyla Phantom", "Matteo Makebelieve"];
/// Each use's age in days, and how many guards confirm its match. With 0, one rejects it. With `None`, nothing matched.
const USES: [(i64, Option<usize>); 9] = [
    (22, None),
    (20, Some(2)),
    (18, None),
    (16, Some(0)),
    (9, Some(2)),
    (7, None),
    (5, Some(1)),
    (3, Some(2)),
    (1, None),
];

pub async fn play(ledger: &Ledger, clock: &Clock, today: DateTime<Utc>) -> Result<()> {
    let operator = Viewer::operator();
    clock.set((today - TimeDelta::days(23)).into());
    systems::add(ledger, &operator, SYSTEM, Some("Branch watchlist")).await?;
    super::register::declare(ledger, &operator, SYSTEM).await?;
    let pause = ((today - TimeDelta::days(15)).into(), (today - TimeDelta::days(9)).into());
    pauses::plan(ledger, &operator, SYSTEM, pause, None, "The branch's cameras are being replaced").await?;
    let source =
        sources::for_key(ledger, sources::add(ledger, &operator, SYSTEM, "video-review", None).await?.expose()).await?;
    for (age, confirmations) in USES {
        let start = today - TimeDelta::days(age) + TimeDelta::hours(17);
        let events =
            one_use(Script::new(age.unsigned_abs() << 16, start.into(), Some(GUARDS[0])), start, confirmations);
        clock.set((start + TimeDelta::minutes(5)).into());
        ingest::record(ledger, &source, events).await?;
    }
    Ok(())
}

fn one_use(mut script: Script, start: DateTime<Utc>, confirmations: Option<usize>) -> Vec<Event> {
    let footage = format!("footage/branch-4/{}", start.date_naive());
    let about = |resource: String| Event { resource: Some(resource), ..Event::default() };
    script.prompt("footage-reviewer", "Look through today's footage of branch 4.");
    script.add(Kind::UseStart, Event::default());
    script.add(Kind::ReferenceDatabase, about(format!("barred-persons v{}", start.format("%V"))));
    script.call("search_faces", &footage, "Compare the faces in the footage with the list");
    if let Some(confirmations) = confirmations {
        let frame = format!("{footage}/frame-{}.png", script.number(1000..9999));
        let caused_by =
            Some(script.add(
                Kind::Match,
                Event { text: Some("A face resembles an entry of the list.".into()), ..about(frame) },
            ));
        let outcome = Some(if confirmations == 0 { Outcome::Denied } else { Outcome::Success });
        for guard in GUARDS.iter().skip(1).take(confirmations.max(1)) {
            script.add(
                Kind::Verification,
                Event { person: Some(person(guard)), caused_by: caused_by.clone(), outcome, ..Event::default() },
            );
        }
        if confirmations > 0 {
            script.call_after(
                caused_by,
                "alert_branch",
                "branches/4",
                "Tell the branch that a barred person was seen",
                Outcome::Success,
            );
        }
    }
    script.add(Kind::UseEnd, Event::default());
    script.events
}
