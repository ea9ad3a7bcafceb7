//! The little of SQLite's file format that a purge needs: <https://sqlite.org/fileformat2.html>.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{self, BufReader, Read, Seek, SeekFrom},
    ops::Range,
    path::Path,
};

/// Every page that is no part of a b-tree starts with a page's number. Below 2²⁵ pages, that cannot look like a b-tree
/// page's first byte. The margin is for what the file grows by during a sweep. `auto_vacuum` adds pages of another kind.
pub(super) const CAN_SWEEP: &str = "SELECT sqlite_compileoption_used('ENABLE_DBPAGE_VTAB')
    AND page_count < (1 << 25) - (1 << 21) AND auto_vacuum = 0 FROM pragma_page_count, pragma_auto_vacuum";
const FILE_HEADER_BYTES: usize = 100;
const LOG_HEADER_BYTES: u64 = 32;
const FRAME_HEADER_BYTES: usize = 24;

/// The unused space between a b-tree page's cell pointers and its cells, unless it is blank.
pub(super) fn leftovers(number: i64, page: &[u8]) -> Option<Range<usize>> {
    let header = if number == 1 { FILE_HEADER_BYTES } else { 0 };
    let &[kind, _, _, a, b, c, d] = page.get(header..)?.first_chunk()?;
    let header_bytes = match kind {
        2 | 5 => 12,
        10 | 13 => 8,
        _ => return None,
    };
    let cells = usize::from(u16::from_be_bytes([a, b]));
    let first_cell = match u16::from_be_bytes([c, d]) {
        0 => 1 << 16,
        offset => offset.into(),
    };
    let unused = header + header_bytes + 2 * cells..first_cell;
    page.get(unused.clone())?.iter().any(|&byte| byte != 0).then_some(unused)
}

/// The bytes that change whenever the write-ahead log starts again. `None` while it is empty.
pub(super) fn salt_of_log(path: &Path) -> io::Result<Option<[u8; 8]>> {
    let mut header = Vec::new();
    File::open(path)?.take(LOG_HEADER_BYTES).read_to_end(&mut header)?;
    Ok(header.get(16..).and_then(<[u8]>::first_chunk).copied())
}

/// Frames count from 0.
pub(super) fn start_of_frame(frame: u64, page_bytes: usize) -> u64 {
    LOG_HEADER_BYTES + frame * (FRAME_HEADER_BYTES + page_bytes) as u64
}

/// The pages that those frames of the write-ahead log hold with leftovers.
pub(super) fn logged_with_leftovers(path: &Path, page_bytes: usize, frames: Range<u64>) -> io::Result<BTreeSet<i64>> {
    let mut frame = vec![0; FRAME_HEADER_BYTES + page_bytes];
    let mut file = BufReader::with_capacity(1 << 20, File::open(path)?);
    file.seek(SeekFrom::Start(start_of_frame(frames.start, page_bytes)))?;
    let mut pages = BTreeSet::new();
    for _ in frames {
        file.read_exact(&mut frame)?;
        let number = frame.first_chunk().map_or(0, |&number| u32::from_be_bytes(number)).into();
        pages.extend(leftovers(number, &frame[FRAME_HEADER_BYTES..]).map(|_| number));
    }
    Ok(pages)
}
