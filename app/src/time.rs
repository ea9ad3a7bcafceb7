//! Times on the reader's clocks. Each says its distance from UTC.

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, Offset, Timelike, Utc};
use whosent_evidence::{Period, Timestamp};

use crate::{Visit, words::counted};

const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

#[derive(Clone, Copy)]
pub struct Local(DateTime<FixedOffset>);

impl Local {
    pub fn of(time: Timestamp) -> Self {
        Self(time.utc().with_timezone(&offset_at(time, &Visit::zone()).unwrap_or(Utc.fix())))
    }

    /// `2026-12-01 10:30:15`
    pub fn date_and_time(self) -> String {
        format!("{} {}:{:02}", self.0.date_naive(), self.minute(), self.0.second())
    }

    pub fn minute(self) -> String {
        format!("{:02}:{:02}", self.0.hour(), self.0.minute())
    }

    /// `1 Dec`
    pub fn day(self) -> String {
        format!("{} {}", self.0.day(), self.month())
    }

    /// `1 Dec 2026`
    pub fn date(self) -> String {
        day_in_words(self.0.date_naive())
    }

    pub fn month(self) -> &'static str {
        MONTHS.get(self.0.month0() as usize).copied().unwrap_or_default()
    }

    pub fn year(self) -> i32 {
        self.0.year()
    }

    /// `UTC`, `UTC+1` or `UTC−3:30`
    pub fn zone(self) -> String {
        let minutes = self.0.offset().local_minus_utc() / 60;
        let sign = if minutes < 0 { '−' } else { '+' };
        match (minutes.abs() / 60, minutes.abs() % 60) {
            (0, 0) => "UTC".into(),
            (hours, 0) => format!("UTC{sign}{hours}"),
            (hours, minutes) => format!("UTC{sign}{hours}:{minutes:02}"),
        }
    }

    /// `1 Dec 2026 10:30 UTC+1`
    pub fn long(self) -> String {
        format!("{} {} {} {}", self.day(), self.year(), self.minute(), self.zone())
    }

    /// For a `datetime-local` field.
    pub fn field(self) -> String {
        self.date_and_time().replace(' ', "T")
    }
}

/// `2 Dec 2027`
pub fn day_in_words(day: NaiveDate) -> String {
    format!("{} {} {}", day.day(), MONTHS.get(day.month0() as usize).copied().unwrap_or_default(), day.year())
}

/// In the largest unit of which there are at least two, rounded up.
pub fn span_in_words(seconds: u64) -> String {
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let (length, unit) = units.into_iter().find(|(length, _)| seconds >= 2 * length).unwrap_or((1, "second"));
    counted(seconds.div_ceil(length), unit)
}

pub fn period_in_words(period: Period) -> String {
    match [period.from, period.to].map(|end| end.map(|time| Local::of(time).long())) {
        [Some(from), Some(to)] => format!("from {from} up to {to}"),
        [Some(from), None] => format!("from {from} on"),
        [None, Some(to)] => format!("before {to}"),
        [None, None] => "of all time".into(),
    }
}

#[cfg(feature = "ssr")]
fn offset_at(time: Timestamp, zone: &str) -> Option<FixedOffset> {
    Some(time.utc().with_timezone(&zone.parse::<chrono_tz::Tz>().ok()?).offset().fix())
}

/// The browser's own zone tables keep ours out of the download.
#[cfg(not(feature = "ssr"))]
fn offset_at(time: Timestamp, zone: &str) -> Option<FixedOffset> {
    use js_sys::{Array, Date, Function, Intl, Reflect};
    use wasm_bindgen::{JsCast, JsValue};

    let options = js_sys::Object::new();
    Reflect::set(&options, &"timeZone".into(), &zone.into()).ok()?;
    Reflect::set(&options, &"timeZoneName".into(), &"longOffset".into()).ok()?;
    // Called through `Reflect`, since the constructor throws for a zone that this browser does not know.
    let intl = Reflect::get(&js_sys::global(), &"Intl".into()).ok()?;
    let constructor: Function = Reflect::get(&intl, &"DateTimeFormat".into()).ok()?.unchecked_into();
    let format = Reflect::construct(&constructor, &Array::of2(&"en-US".into(), &options)).ok()?;
    let date = Date::new(&JsValue::from_f64(time.micros().div_euclid(1000) as f64));
    let text = format.unchecked_into::<Intl::DateTimeFormat>().format().call1(&JsValue::NULL, &date).ok()?;
    text.as_string()?.split_once("GMT")?.1.parse().ok()
}

/// The zone of the reader's device. Only for the browser.
pub fn device_zone() -> Option<String> {
    let options = js_sys::Intl::DateTimeFormat::new(&js_sys::Array::new(), &js_sys::Object::new()).resolved_options();
    js_sys::Reflect::get(&options, &"timeZone".into()).ok()?.as_string()
}
