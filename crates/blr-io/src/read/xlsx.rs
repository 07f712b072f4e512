//! Excel workbooks.
//!
//! A sheet is written out as CSV with a line for each of its rows. Titles, headers and numbers typed
//! as text are then judged exactly as in any other table.

use std::io::{self, BufReader, BufWriter, Read, Write};

use calamine::{
    Cell, DataRef, Dimensions, ExcelDateTime, Reader as _, SheetType, SheetVisible, Xlsx, XlsxError,
};

use foldhash::{HashMap, HashSet};

use super::{
    cell::{date, number},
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

/// The most cells that merged ranges may fill, and that empty rows are written out for.
const MAX_FILLED_CELLS: usize = 1 << 23;

/// The first serial after Excel's 29 February 1900, which never was. Smaller ones are mostly times.
const FIRST_TRUE_SERIAL: f64 = 61.0;

pub(super) fn open(
    origin: Origin,
    bytes: &Stored,
    options: &Options,
) -> Result<Delimited, ReadError> {
    let origin = Origin { position: Position::Row, ..origin };
    let reader = bytes.open().map_err(|error| origin.io_error(error))?;
    let has_merges = origin
        .decode(FORMAT, || survey(reader.clone()))?
        .map_err(|problem| origin.error(problem))?;
    let mut workbook = origin.decode(FORMAT, || Xlsx::new(BufReader::new(reader)))?;
    let sheets =
        candidates(&workbook, options.sheet.as_deref()).map_err(|problem| origin.error(problem))?;
    // A cover sheet is passed over, unless no sheet is more of a table.
    for (name, must_be_table) in
        [true, false].into_iter().flat_map(|strict| sheets.iter().map(move |name| (name, strict)))
    {
        let workbook = &mut workbook;
        let merged = match has_merges {
            true => origin.decode(FORMAT, || workbook.merge_cells_by_sheet_name(name))?,
            false => Vec::new(),
        };
        let mut cells = origin.decode(FORMAT, move || filled_cells(workbook, name))?;
        if cells.is_empty()
            || (must_be_table && rows(&cells).filter(|row| row.len() > 1).nth(1).is_none())
        {
            continue;
        }
        fill_merged(&mut cells, &merged).map_err(|problem| origin.error(problem))?;
        read_long_times(&mut cells);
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
/// Returns whether any cells are merged, which takes the decoder a pass of its own to find.
fn survey(reader: Reader) -> zip::result::ZipResult<Result<bool, Problem>> {
    let mut has_merges = false;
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
            // The word occurs three times or more, so the end of a block cannot hide it.
            has_merges |= memchr::memmem::find(&block[..count], b"mergeCell").is_some();
            since_tag = memchr::memmem::rfind(&block[..count], end_tag)
                .map_or(since_tag + count, |at| count - at);
            if since_tag > MAX_ROW_BYTES {
                return Ok(Err(Problem::RowTooLong));
            } else if is_shared && total > MAX_SHARED_BYTES {
                return Ok(Err(Problem::UnsupportedFormat(
                    "a workbook with more than 256 MiB of text",
                )));
            }
        }
    }
    Ok(Ok(has_merges))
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

/// Copies the value of each merged range, which is stored in its first cell, to the others.
///
/// A title, a note or a heading over several columns stays one cell: its row has no number.
fn fill_merged(cells: &mut Vec<Cell<DataRef<'_>>>, merged: &[Dimensions]) -> Result<(), Problem> {
    let is_number = |cell: &&Cell<DataRef<'_>>| {
        matches!(cell.get_value(), DataRef::Float(_) | DataRef::Int(_) | DataRef::DateTime(_))
    };
    let starts: HashSet<_> = merged
        .iter()
        .filter(|range| range.start.1 < range.end.1)
        .map(|range| range.start)
        .collect();
    let numbers = cells.iter().filter(is_number).map(Cell::get_position);
    let data_rows: HashSet<u32> =
        numbers.filter(|position| !starts.contains(position)).map(|(row, _)| row).collect();
    let last_row = cells.last().map_or(0, |cell| cell.get_position().0);
    let mut copies = Vec::new();
    for &Dimensions { start, end } in merged {
        let Ok(index) = cells.binary_search_by_key(&start, Cell::get_position) else { continue };
        let is_data = data_rows.contains(&start.0);
        if start.1 < end.1 && !is_data {
            continue;
        }
        for row in start.0..=end.0.min(last_row) {
            let columns = start.1..=end.1.min(GRID.1 - 1);
            copies.extend(
                columns.map(|column| Cell::new((row, column), cells[index].get_value().clone())),
            );
            if copies.len() > MAX_FILLED_CELLS {
                return Err(Problem::UnsupportedFormat(
                    "a sheet with more than 8 million merged cells",
                ));
            }
        }
    }
    // What a range hides is not what its user sees, so the copies come first and win.
    cells.splice(..0, copies);
    cells.sort_by_key(Cell::get_position);
    cells.dedup_by_key(|cell| cell.get_position());
    Ok(())
}

/// Makes numbers of days of each column of times that runs past midnight, and would pass for January 1900.
fn read_long_times(cells: &mut [Cell<DataRef<'_>>]) {
    let serial = |cell: &Cell<DataRef<'_>>| match cell.get_value() {
        DataRef::DateTime(time) => Some(time.as_f64()),
        _ => None,
    };
    // For each column, its times less its dates, and whether a time is outside one day.
    let mut columns = HashMap::<u32, (isize, bool)>::default();
    for (cell, serial) in cells.iter().filter_map(|cell| Some((cell, serial(cell)?))) {
        let (lead, is_long) = columns.entry(cell.get_position().1).or_default();
        let is_time = serial.abs() < FIRST_TRUE_SERIAL;
        *lead += if is_time { 1 } else { -1 };
        *is_long |= is_time && !(0.0..1.0).contains(&serial);
    }
    for cell in cells {
        if let Some(serial) = serial(cell).filter(|serial| serial.abs() < FIRST_TRUE_SERIAL)
            && let (1.., true) = columns[&cell.get_position().1]
        {
            *cell = Cell::new(cell.get_position(), DataRef::Float(serial));
        }
    }
}

/// Writes a date before the workbook's epoch, at which the decoder would stop.
fn early_date(time: &ExcelDateTime) -> String {
    // 1 January 1904 and 30 December 1899, in days since 1970.
    let epoch = if time.to_ymd_hms_milli().0 == 1904 { -24_107.0 } else { -25_569.0 };
    let milliseconds = ((epoch + time.as_f64()) * 86_400_000.0).round() as i64;
    date::iso(milliseconds.div_euclid(1000), milliseconds.rem_euclid(1000) * 1_000_000)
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
    let (mut next_row, mut padding) = (0, 0);
    for cells in rows(cells) {
        let row = cells[0].get_position().0;
        line.clear();
        // An empty row is a row only if it has its cells.
        padding += (row - next_row) as usize * (right - left) as usize;
        let commas = if padding <= MAX_FILLED_CELLS { (right - left) as usize } else { 0 };
        for _ in next_row..row {
            line.extend(std::iter::repeat_n(b',', commas).chain(*b"\n"));
        }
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
        DataRef::DateTime(time) if time.as_f64() < 0.0 => {
            return out.write_all(early_date(time).as_bytes());
        }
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
