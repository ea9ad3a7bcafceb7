//! Lets a ZIP be streamed as it is written.

use std::{
    io::{self, Write},
    sync::{Arc, Mutex},
};

use chrono::{Datelike, Timelike};
use whosent_evidence::Timestamp;
use whosent_log::locked;
use zip::{CompressionMethod, DateTime, write::SimpleFileOptions};

/// A file with more records could pass 4 GiB, and needs a form of ZIP that some programs do not open.
const RECORDS_OF_A_SMALL_FILE: u64 = 500_000;

/// What the ZIP's writer has put out, and the stream has not yet taken.
#[derive(Clone, Default)]
pub(super) struct ZipBuffer(Arc<Mutex<Vec<u8>>>);

/// For a file that was made at that time, and has at most that many records.
pub(super) fn options(time: Timestamp, records: u64) -> SimpleFileOptions {
    let time = time.utc();
    let [month, day, hour, minute] = [time.month(), time.day(), time.hour(), time.minute()].map(|field| field as u8);
    SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .compression_level(Some(2))
        .large_file(records > RECORDS_OF_A_SMALL_FILE)
        .last_modified_time(
            DateTime::from_date_and_time(time.year() as u16, month, day, hour, minute, 0).unwrap_or_default(),
        )
}

impl ZipBuffer {
    pub fn take(&self) -> Vec<u8> {
        std::mem::take(&mut *locked(&self.0))
    }
}

impl Write for ZipBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        locked(&self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
