//! The model file, as plain types. The statistics in it have their own schema, in the core.
//!
//! The names here are the format, and never change. A later format only adds keys that have a default, so
//! these types read every earlier one. A key that is not known could change what the model means, so it is
//! refused.

use std::collections::BTreeMap;

use blr::{
    AnyBackend,
    generic::{Online, Reweighted},
};
use serde::{Deserialize, Serialize, de::IgnoredAny};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Model {
    /// [`sealed`](crate::sealed) writes and checks these two.
    #[serde(rename = "format_version", default, skip_serializing)]
    pub version: u64,
    #[serde(rename = "checksum", default, skip_serializing)]
    pub _checksum: IgnoredAny,
    pub formula: String,
    pub rows_taken: u64,
    pub skipped_rows: u64,
    /// How many of the skipped rows lacked each column.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub missing_values: BTreeMap<String, u64>,
    pub design: Design,
    pub fit: Online<AnyBackend>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reweighted: Option<Refit>,
    #[serde(default)]
    pub reading: Reading,
    #[serde(default)]
    pub inputs: Inputs,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Reading {
    pub missing: Vec<String>,
    /// `.` or `,`.
    pub decimal: Option<String>,
    /// `dmy` or `mdy`.
    pub date_order: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Inputs {
    pub all: Fingerprint,
    pub each: Vec<(Fingerprint, Likeness)>,
}

/// A number of rows, and hashes of them in their order, in any order, and of the last few.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Fingerprint(pub u64, pub Hex, pub Hex, pub Hex);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Likeness {
    Rows,
    Order,
    Path(Hex),
    Stream,
}

/// An integer as hexadecimal text, since other tools round numbers past 2⁵³.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Hex(pub u64);

impl From<Hex> for String {
    fn from(Hex(number): Hex) -> Self {
        format!("{number:016x}")
    }
}

impl TryFrom<String> for Hex {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&text, 16).map(Self)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Design {
    pub target: String,
    /// The formula multiplied out, so that it means the same without its table.
    pub terms: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub noise_terms: Option<Vec<String>>,
    pub weights: Option<String>,
    pub counts: Option<String>,
    /// These two are present where `weights` or `counts` is no column's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weights_expression: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counts_expression: Option<String>,
    /// The centre and the spread of each `scale()`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub scales: BTreeMap<String, [f64; 2]>,
    pub ranges: BTreeMap<String, [f64; 2]>,
    pub anchor: BTreeMap<String, f64>,
    pub columns: Vec<Column>,
}

/// It has one of `numbers`, `dates` and `levels`.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Column {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub numbers: Option<Extent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dates: Option<Extent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub levels: Option<Vec<(String, u64)>>,
    /// The level that stays first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// The order of the other levels, where the table declared one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub declared: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Extent {
    pub rows: u64,
    pub least: f64,
    pub greatest: f64,
    pub sum: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Refit {
    pub noise: Option<String>,
    pub files: Vec<File>,
    pub fit: Reweighted<AnyBackend>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct File {
    pub name: String,
    pub has_lines: bool,
}
