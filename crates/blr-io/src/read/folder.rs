//! A folder of tables, in which Hive's `key=value` folders give columns.

use std::path::{Path, PathBuf};

use blr_text::{Message, listed, message};
use walkdir::{DirEntry, WalkDir};

use super::{
    error::{Origin, Position, Problem, ReadError},
    open,
    options::Options,
    partition::{self, Keys},
    source::Source,
};

/// The endings of the files that are taken for tables. Some writers give theirs none.
const ENDINGS: [&str; 15] = [
    "", "csv", "tsv", "tab", "psv", "txt", "dat", "data", "gz", "parquet", "parq", "pq", "xlsx",
    "jsonl", "ndjson",
];

/// Opens the tables in and below `folder`, and adds a note on the files that are none.
pub(super) fn open(
    folder: &Path,
    options: &Options,
    notes: &mut Vec<Message>,
) -> Result<Vec<Box<dyn Source>>, ReadError> {
    let origin = Origin { name: folder.display().to_string().into(), position: Position::Line };
    // Such a folder keeps the files of rows that were since changed or deleted.
    if ["_delta_log", ".hoodie"].iter().any(|log| folder.join(log).is_dir()) {
        return Err(origin.error(Problem::UnsupportedFormat("a Delta or Hudi table")));
    }
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_key(natural_order);
    let (mut tables, mut others): (Vec<PathBuf>, Vec<String>) = Default::default();
    for entry in walk.into_iter().filter_entry(|entry| !is_hidden(entry)) {
        let entry = entry.map_err(|error| origin.io_error(error.into()))?;
        if !entry.file_type().is_file() || entry.metadata().is_ok_and(|file| file.len() == 0) {
        } else if is_table(entry.path()) {
            tables.push(entry.into_path());
        } else {
            others.push(entry.file_name().to_string_lossy().into_owned());
        }
    }
    if tables.is_empty() {
        return Err(origin.error(Problem::NoTables));
    } else if !others.is_empty() {
        let others = listed(others.iter().map(String::as_str));
        notes.push(message!("{}: passed over {others}, not named as tables are", &*origin.name));
    }
    let sources = tables.iter().map(|path| open::path(path, options));
    let mut sources = sources.collect::<Result<Vec<_>, _>>()?;
    let keys: Vec<Keys> = tables.iter().map(|path| keys(folder, path)).collect();
    partition::add_columns(&mut sources, keys, options);
    Ok(sources)
}

/// Orders names with each run of digits as a number, so that `part.2` comes before `part.10`.
fn natural_order(entry: &DirEntry) -> Vec<(u8, usize, Vec<u8>)> {
    let name = entry.file_name().as_encoded_bytes();
    let runs = name.chunk_by(|one, other| one.is_ascii_digit() && other.is_ascii_digit());
    let key = |run: &[u8]| {
        let value = &run[run.iter().take_while(|&&byte| byte == b'0').count()..];
        (if run[0].is_ascii_digit() { b'0' } else { run[0] }, value.len(), value.to_vec())
    };
    runs.map(key).chain([(0, 0, name.to_vec())]).collect()
}

/// Recognises `.crc`, `_SUCCESS`, `_temporary` and the `~$` lock of an open workbook.
fn is_hidden(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    name.starts_with('.')
        || name.starts_with("~$")
        || (name.starts_with('_') && !name.contains('='))
}

fn is_table(path: &Path) -> bool {
    let lower =
        |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().to_lowercase();
    let (stem, ending) = (lower(path.file_stem()), lower(path.extension()));
    // Spark and DuckDB end their JSON Lines as any other JSON does, such as a model file.
    let is_json_part = ending == "json" && (stem.starts_with("part") || stem.starts_with("data_"));
    is_json_part || (ENDINGS.contains(&&*ending) && !["readme", "license"].contains(&&*stem))
}

/// Returns the keys and values in the names of the folders between `folder` and `file`.
fn keys(folder: &Path, file: &Path) -> Keys {
    let decoded =
        |text| String::from(percent_encoding::percent_decode_str(text).decode_utf8_lossy());
    let between = file.parent().and_then(|parent| parent.strip_prefix(folder).ok());
    let pairs = between.into_iter().flatten().filter_map(|name| name.to_str()?.split_once('='));
    let value =
        |text| if text == "__HIVE_DEFAULT_PARTITION__" { String::new() } else { decoded(text) };
    pairs.map(|(key, text)| (decoded(key), value(text))).collect()
}
