//! Excel workbooks.
//!
//! A sheet is written out as CSV with a line for each of its rows. Titles, headers and numbers typed
//! as text are then judged exactly as in any other table.

use std::io::{self, BufReader, BufWriter, Read, Write};

use calamine::{Cell, DataRef, Reader as _, SheetType, SheetVisible, Xlsx, XlsxError};

use super::{
    cell::number,
    delimited::{Delimited, Supply},
    error::{MAX_ROW_BYTES, Origin, Position, Problem, ReadError},
    input::{Reader, Stored},
    options::{Decimal, Delimiter, Options},
};

const FORMAT: &str = "xlsx";

/// The most text that a workbook may share among its cells, all of which is held in memory.
const MAX_SHARED_BYTES: u64 = 256 << 20;

/// The rows and the columns that a sheet can have.
const GRID: (u32, u32) = (1 << 20, 1 << 14);

pub(super) fn open(
    origin: Origin,
    bytes: &Stored,
    options: &Options,
) -> Result<Delimited, ReadError> {
    let origin = Origin { position: Position::Row, ..origin };
    let reader = bytes.open().map_err(|error| origin.io_error(error))?;
    if let Some(problem) = origin.decode(FORMAT, || oversized_part(reader.clone()))? {
        return Err(origin.error(problem));
    }
    let mut workbook = origin.decode(FORMAT, || Xlsx::new(BufReader::new(reader)))?;
    let sheets =
        candidates(&workbook, options.sheet.as_deref()).map_err(|problem| origin.error(problem))?;
    // A cover sheet is passed over, unless no sheet is more of a table.
    for (name, must_be_table) in
        [true, false].into_iter().flat_map(|strict| sheets.iter().map(move |name| (name, strict)))
    {
        let workbook = &mut workbook;
        let cells = origin.decode(FORMAT, move || filled_cells(workbook, name))?;
        if cells.is_empty()
            || (must_be_table && rows(&cells).filter(|row| row.len() > 1).nth(1).is_none())
        {
            continue;
        }
        // A number that the workbook stores as one must not be taken for thousands.
        let is_fraction = |cell: &Cell<DataRef<'_>>| matches!(cell.get_value(), DataRef::Float(value) if value.fract() != 0.0);
        let decimal = options.decimal.or(cells.iter().any(is_fraction).then_some(Decimal::Point));
        let text = Stored::write(|file| write_csv(&cells, decimal, BufWriter::new(file)))
            .map_err(|error| origin.io_error(error))?;
        let options = Options {
            delimiter: Some(Delimiter::COMMA),
            decimal,
            encoding: None,
            ..options.clone()
        };
        return Delimited::open(origin, Supply::Stored(text), &options);
    }
    Err(origin.error(Problem::Empty))
}

/// Checks the limits on the unzipped stream, since the decoder holds a whole cell before it tells its size.
fn oversized_part(reader: Reader) -> zip::result::ZipResult<Option<Problem>> {
    let mut archive = zip::ZipArchive::new(BufReader::new(reader))?;
    let mut block = vec![0; 256 << 10];
    for index in 0..archive.len() {
        let mut part = archive.by_index(index)?;
        let name = part.name_raw().to_ascii_lowercase();
        let is_shared = name.ends_with(b"sharedstrings.xml");
        if !is_shared && memchr::memmem::find(&name, b"worksheets").is_none() {
            continue;
        }
        let end_tag: &[u8] = if is_shared { b"si>" } else { b"row>" };
        let (mut total, mut since_tag) = (0, 0);
        while let count @ 1.. = part.read(&mut block)? {
            total += count as u64;
            since_tag = memchr::memmem::rfind(&block[..count], end_tag)
                .map_or(since_tag + count, |at| count - at);
            if since_tag > MAX_ROW_BYTES {
                return Ok(Some(Problem::RowTooLong));
            } else if is_shared && total > MAX_SHARED_BYTES {
                return Ok(Some(Problem::UnsupportedFormat(
                    "a workbook with more than 256 MiB of text",
                )));
            }
        }
    }
    Ok(None)
}

/// Returns the sheet that was asked for or, with no choice made, every sheet of cells that is in view.
fn candidates<R: Read + io::Seek>(
    workbook: &Xlsx<R>,
    choice: Option<&str>,
) -> Result<Vec<String>, Problem> {
    let Some(choice) = choice else {
        let sheets = workbook.sheets_metadata().iter();
        let in_view = sheets.filter(|sheet| {
            sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible
        });
        return Ok(in_view.map(|sheet| sheet.name.clone()).collect());
    };
    let sheets = workbook.sheet_names();
    // Excel itself allows no two names that differ only in case.
    let named = sheets.iter().find(|name| name.to_lowercase() == choice.to_lowercase());
    match named.or_else(|| sheets.get(choice.parse::<usize>().ok()?.checked_sub(1)?)) {
        Some(name) => Ok(vec![name.clone()]),
        None => Err(Problem::UnknownSheet { name: choice.to_owned(), sheets }),
    }
}

/// Returns the cells that hold something, in reading order.
fn filled_cells<'a, R: Read + io::Seek>(
    workbook: &'a mut Xlsx<R>,
    sheet: &str,
) -> Result<Vec<Cell<DataRef<'a>>>, XlsxError> {
    let mut reader = workbook.worksheet_cells_reader(sheet)?;
    let mut cells = Vec::new();
    while let Some(cell) = reader.next_cell()? {
        let (row, column) = cell.get_position();
        if row >= GRID.0 || column >= GRID.1 {
            return Err(XlsxError::Unexpected("a cell is outside the sheet"));
        } else if *cell.get_value() != DataRef::Empty {
            cells.push(cell);
        }
    }
    cells.sort_by_key(Cell::get_position);
    cells.dedup_by_key(|cell| cell.get_position());
    Ok(cells)
}

fn rows<'a, 'b>(cells: &'a [Cell<DataRef<'b>>]) -> impl Iterator<Item = &'a [Cell<DataRef<'b>>]> {
    cells.chunk_by(|one, other| one.get_position().0 == other.get_position().0)
}

fn write_csv(
    cells: &[Cell<DataRef<'_>>],
    decimal: Option<Decimal>,
    mut out: impl Write,
) -> io::Result<()> {
    let columns = || cells.iter().map(|cell| cell.get_position().1);
    let (left, right) = (columns().min().unwrap_or(0), columns().max().unwrap_or(0));
    let mut line = Vec::new();
    let mut next_row = 0;
    for cells in rows(cells) {
        let row = cells[0].get_position().0;
        line.clear();
        line.resize((row - next_row) as usize, b'\n');
        let (start, mut column) = (line.len(), left);
        for cell in cells {
            line.extend((column..cell.get_position().1).map(|_| b','));
            column = cell.get_position().1;
            write_cell(cell.get_value(), decimal, &mut line)?;
            // The reader refuses this row, so nothing after it is needed.
            if line.len() - start > MAX_ROW_BYTES {
                return out.write_all(&line).and_then(|()| out.flush());
            }
        }
        line.extend((column..right).map(|_| b',').chain(*b"\n"));
        out.write_all(&line)?;
        next_row = row + 1;
    }
    out.flush()
}

fn write_cell(value: &DataRef<'_>, decimal: Option<Decimal>, out: &mut Vec<u8>) -> io::Result<()> {
    // U+2028 is a line break that does not count as a line, so lines stay equal to the sheet's rows.
    let mut text = |text: &str| {
        write!(
            out,
            "\"{}\"",
            text.replace('"', "\"\"").replace("\r\n", "\n").replace(['\n', '\r'], "\u{2028}")
        )
    };
    let value = match value {
        DataRef::Float(value) => *value,
        DataRef::DateTime(time) if time.is_duration() => time.as_f64(),
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, thousandths) = time.to_ymd_hms_milli();
            let date = format!("{year:04}-{month:02}-{day:02}");
            let clock = format!("{hour:02}:{minute:02}:{second:02}.{thousandths:03}");
            let clock = clock.strip_suffix(".000").unwrap_or(&clock);
            return match clock {
                _ if (0.0..1.0).contains(&time.as_f64()) => write!(out, "{clock}"),
                "00:00:00" => write!(out, "{date}"),
                _ => write!(out, "{date} {clock}"),
            };
        }
        DataRef::Int(value) => return write!(out, "{value}"),
        DataRef::Bool(value) => return write!(out, "{value}"),
        DataRef::Error(error) => return text(&error.to_string()),
        DataRef::SharedString(string) => return text(string),
        DataRef::String(string) | DataRef::DateTimeIso(string) | DataRef::DurationIso(string) => {
            return text(string);
        }
        DataRef::Empty => return Ok(()),
    };
    let name = number::level_name(value);
    if decimal == Some(Decimal::Comma) {
        text(&name.replace('.', ","))
    } else {
        out.write_all(name.as_bytes())
    }
}
