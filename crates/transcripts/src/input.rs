//! A file's bytes as text: unpacked, and as JSON Lines or as documents of several lines each.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read},
    path::PathBuf,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::IgnoredAny;

use crate::lines::{Lines, MAX_LINE_BYTES};

#[cfg(feature = "zstd")]
const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const BUFFER_BYTES: usize = 1 << 16;
/// A packed file unpacks to at most this many times its size, and a gigabyte more.
const MAX_PACKING: u64 = 1000;

pub(crate) struct Input {
    pub path: PathBuf,
    /// The size when the file was found. An agent may still be writing, and both passes must see the same lines.
    pub bytes: u64,
    is_indented: bool,
}

impl Input {
    pub fn at(path: PathBuf) -> io::Result<Self> {
        let mut input = Self { bytes: fs::metadata(&path)?.len(), path, is_indented: false };
        // A document is indented if it goes on, still sound, past its first line.
        let mut start = Vec::new();
        let _cut_short = input.open(&|_| {})?.take(BUFFER_BYTES as u64).read_to_end(&mut start);
        let is_unfinished =
            |bytes: &[u8]| serde_json::from_slice::<IgnoredAny>(bytes).is_err_and(|error| error.is_eof());
        let mut ends =
            start.iter().enumerate().filter(|&(at, &byte)| byte == b'\n' && !start[..at].trim_ascii().is_empty());
        input.is_indented = ends.next().is_some_and(|(end, _)| {
            is_unfinished(&start[..end])
                && start[end..].get(1).is_some_and(|next| b" \t\"".contains(next) || start[..end].trim_ascii() == b"[")
        });
        Ok(input)
    }

    pub fn lines<'a>(&self, progress: &'a dyn Fn(u64)) -> io::Result<Lines<'a>> {
        let input = self.open(progress)?;
        Ok(if self.is_indented { Lines::of_documents(input.take(MAX_LINE_BYTES)) } else { Lines::new(input) })
    }

    pub fn open<'a>(&self, progress: &'a dyn Fn(u64)) -> io::Result<Box<dyn BufRead + 'a>> {
        let mut raw = BufReader::with_capacity(
            BUFFER_BYTES,
            Counted { input: File::open(&self.path)?.take(self.bytes), progress },
        );
        let unpacked: Box<dyn Read> = match raw.fill_buf()? {
            #[cfg(feature = "zstd")]
            start if start.starts_with(&ZSTD_MAGIC) => Box::new(zstd::Decoder::with_buffer(raw)?),
            start if start.starts_with(&GZIP_MAGIC) => Box::new(flate2::bufread::MultiGzDecoder::new(raw)),
            _ => Box::new(raw),
        };
        let bounded = unpacked.take(self.bytes.saturating_mul(MAX_PACKING).saturating_add(1 << 30));
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bounded);
        Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, text)))
    }
}

struct Counted<'a, R> {
    input: R,
    progress: &'a dyn Fn(u64),
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.input.read(buffer).inspect(|&count| (self.progress)(count as u64))
    }
}
