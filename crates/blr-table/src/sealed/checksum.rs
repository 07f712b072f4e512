//! A hash of what JSON says, whatever its spacing, its order of keys and its spelling of numbers.
//!
//! Each value is the 64-bit xxHash of a tag and its content: a number's is its `f64`, a list's is its items'
//! hashes, and an object's is the sum of the hashes of each key with its value. It takes no memory.

use std::{fmt, hash::Hasher};

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use twox_hash::XxHash64;

/// What the outermost object says of itself, and the checksum of all its other keys.
#[derive(Default)]
pub(super) struct Seal {
    pub version: Option<u64>,
    pub stated: Option<String>,
    pub computed: String,
}

#[derive(Clone, Copy)]
struct Hash(u64);

impl Hash {
    fn of(tag: u8, content: &[u8]) -> Self {
        Self(XxHash64::oneshot(tag.into(), content))
    }

    fn entry(key: &str, value: Self) -> u64 {
        XxHash64::oneshot(value.0, key.as_bytes())
    }
}

impl<'de> Deserialize<'de> for Hash {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(0))
    }
}

impl<'de> Visitor<'de> for Hash {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(Self::of(b'-', &[]))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Self, E> {
        Ok(Self::of(b'b', &[value.into()]))
    }

    fn visit_u64<E: serde::de::Error>(self, value: u64) -> Result<Self, E> {
        self.visit_f64(value as f64)
    }

    fn visit_i64<E: serde::de::Error>(self, value: i64) -> Result<Self, E> {
        self.visit_f64(value as f64)
    }

    /// Some tools drop the sign of a zero.
    fn visit_f64<E>(self, value: f64) -> Result<Self, E> {
        Ok(Self::of(b'n', &(value + 0.0).to_le_bytes()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(Self::of(b's', text.as_bytes()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        let mut hasher = XxHash64::with_seed(b'l'.into());
        while let Some(Self(item)) = items.next_element()? {
            hasher.write(&item.to_le_bytes());
        }
        Ok(Self(hasher.finish()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self, A::Error> {
        let mut sum = 0_u64;
        while let Some((key, value)) = entries.next_entry::<String, Self>()? {
            sum = sum.wrapping_add(Self::entry(&key, value));
        }
        Ok(Self::of(b'o', &sum.to_le_bytes()))
    }
}

impl<'de> Deserialize<'de> for Seal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Seal {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        let mut sum = 0_u64;
        while let Some(key) = entries.next_key::<String>()? {
            match key.as_str() {
                "format_version" => self.version = entries.next_value::<Value>()?.as_u64(),
                "checksum" => self.stated = Some(entries.next_value()?),
                _ => sum = sum.wrapping_add(Hash::entry(&key, entries.next_value()?)),
            }
        }
        Ok(Self { computed: format!("{sum:016x}"), ..self })
    }
}
