//! Recognising a format by its first bytes.

use std::{fs, io, path::Path};

use super::{
    delimited::{Delimited, Supply},
    error::{Origin, Position, Problem, ReadError},
    input::{self, Stored, Stream},
    options::{Access, Options},
    source::Source,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Text,
    Parquet,
    Xlsx,
    Unsupported(&'static str),
}

impl Format {
    fn of(start: &[u8]) -> Self {
        match start {
            b"PAR1" => Self::Parquet,
            b"PK\x03\x04" => Self::Xlsx,
            b"\xd0\xcf\x11\xe0" => Self::Unsupported("an old or encrypted Excel file"),
            b"\x28\xb5\x2f\xfd" => Self::Unsupported("compressed with Zstandard"),
            b"\xfd7zX" => Self::Unsupported("compressed with xz"),
            [b'B', b'Z', b'h', b'1'..=b'9'] => Self::Unsupported("compressed with bzip2"),
            b"%PDF" => Self::Unsupported("a PDF"),
            _ => Self::Text,
        }
    }
}

pub(super) fn path(path: &Path, options: &Options) -> Result<Box<dyn Source>, ReadError> {
    if path == Path::new("-") {
        return stream("standard input", Box::new(io::stdin()), options);
    }
    let name = path.display().to_string();
    let origin = Origin { name: name.as_str().into(), position: Position::Line };
    if fs::metadata(path).map_err(|error| origin.io_error(error))?.is_file() {
        return stored(origin, Stored::Path(path.to_owned()), options);
    }
    stream(&name, Box::new(fs::File::open(path).map_err(|error| origin.io_error(error))?), options)
}

pub(super) fn stream(
    name: &str,
    raw: Stream,
    options: &Options,
) -> Result<Box<dyn Source>, ReadError> {
    let origin = Origin { name: name.into(), position: Position::Line };
    let (start, raw) = input::peek(raw).map_err(|error| origin.io_error(error))?;
    if Format::of(&start) == Format::Text && options.access != Access::Repeated {
        return Ok(Box::new(Delimited::open(origin, Supply::Pipe(raw), options)?));
    }
    let bytes = Stored::write(|file| {
        io::copy(&mut io::BufReader::with_capacity(256 << 10, raw), file).map(drop)
    })
    .map_err(|error| origin.io_error(error))?;
    stored(origin, bytes, options)
}

fn stored(origin: Origin, bytes: Stored, options: &Options) -> Result<Box<dyn Source>, ReadError> {
    let start = bytes.open().and_then(|reader| input::peek(Box::new(reader)));
    let unsupported = |format| Err(origin.error(Problem::UnsupportedFormat(format)));
    match Format::of(&start.map_err(|error| origin.io_error(error))?.0) {
        Format::Text => Ok(Box::new(Delimited::open(origin, Supply::Stored(bytes), options)?)),
        #[cfg(feature = "parquet")]
        Format::Parquet => Ok(Box::new(super::parquet::Parquet::open(origin, bytes, options)?)),
        #[cfg(feature = "xlsx")]
        Format::Xlsx => Ok(Box::new(super::xlsx::open(origin, &bytes, options)?)),
        #[cfg(not(feature = "parquet"))]
        Format::Parquet => unsupported("Parquet, and this build has no Parquet reader"),
        #[cfg(not(feature = "xlsx"))]
        Format::Xlsx => unsupported("a workbook, and this build has no xlsx reader"),
        Format::Unsupported(format) => unsupported(format),
    }
}
