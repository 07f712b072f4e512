//! Bytes: files, pipes, temporary copies, gzip and encodings.

use std::{
    fs::File,
    io::{self, Read},
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use super::options::Encoding;

pub(super) type Stream = Box<dyn Read + Send>;

/// Bytes that can be read again, from any place and by several threads at once.
#[derive(Clone, Debug)]
pub(super) enum Stored {
    /// Opened for each read, so that a table of thousands of files holds none of them open.
    Path(PathBuf),
    Temporary(Arc<File>),
}

impl Stored {
    /// Fills a temporary file that has no name, and so cannot be left behind.
    pub(super) fn write(fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<Self> {
        let explain = |error: io::Error| {
            io::Error::new(error.kind(), format!("while copying it to a temporary file: {error}"))
        };
        let mut file = tempfile::tempfile().map_err(explain)?;
        fill(&mut file).map_err(explain)?;
        Ok(Self::Temporary(Arc::new(file)))
    }

    pub(super) fn open(&self) -> io::Result<Reader> {
        let file = match self {
            Self::Path(path) => Arc::new(File::open(path)?),
            Self::Temporary(file) => Arc::clone(file),
        };
        Ok(Reader { size: file.metadata()?.len(), file, position: 0 })
    }
}

/// A reader of [`Stored`] bytes. Each clone has a position of its own.
#[derive(Clone, Debug)]
pub(super) struct Reader {
    file: Arc<File>,
    pub(super) position: u64,
    pub(super) size: u64,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        let count = std::os::unix::fs::FileExt::read_at(&*self.file, buffer, self.position)?;
        #[cfg(windows)]
        let count = std::os::windows::fs::FileExt::seek_read(&*self.file, buffer, self.position)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl io::Seek for Reader {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        let position = match to {
            io::SeekFrom::Start(position) => Some(position),
            io::SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            io::SeekFrom::End(offset) => self.size.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// A stream of text in UTF-8, with the count of the raw bytes behind it.
pub(super) struct Decoded {
    pub(super) text: Stream,
    pub(super) raw_bytes: Arc<AtomicU64>,
}

/// Unzips `raw` if it is gzip, and decodes it by its byte-order mark or else by `encoding`.
pub(super) fn decode(raw: Stream, encoding: Option<Encoding>) -> io::Result<Decoded> {
    let raw_bytes = Arc::new(AtomicU64::new(0));
    let (start, mut bytes) = peek(Box::new(Counted(raw, Arc::clone(&raw_bytes))))?;
    if start.starts_with(b"\x1f\x8b") {
        bytes = Box::new(flate2::read::MultiGzDecoder::new(bytes));
    }
    // UTF-8 passes through as it is, so that a bad byte is reported with its line and not replaced.
    let text = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .encoding(
            encoding.map(|encoding| encoding.0).filter(|&encoding| encoding != encoding_rs::UTF_8),
        )
        .utf8_passthru(true)
        .strip_bom(true)
        .bom_override(true)
        .build(bytes);
    Ok(Decoded { text: Box::new(text), raw_bytes })
}

/// Returns the first four bytes of `stream`, and the whole stream.
pub(super) fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut start = Vec::new();
    stream.by_ref().take(4).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(io::Cursor::new(start).chain(stream))))
}

struct Counted(Stream, Arc<AtomicU64>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}
