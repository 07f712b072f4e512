//! JSON that a person can look through.

use std::io::{self, Write};

use serde_json::ser::Formatter;

/// Puts each key of the outer objects on a line, and keeps the long lists inside them compact.
#[derive(Default)]
pub(super) struct Outline {
    objects: usize,
    arrays: usize,
    /// Whether the innermost object has no key so far.
    is_empty: bool,
}

impl Outline {
    fn is_open(&self) -> bool {
        self.arrays == 0 && self.objects <= 3
    }

    fn new_line<W: Write + ?Sized>(&self, out: &mut W, depth: usize) -> io::Result<()> {
        if self.is_open() { write!(out, "\n{:1$}", "", 2 * depth) } else { Ok(()) }
    }
}

impl Formatter for Outline {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.arrays += 1;
        out.write_all(b"[")
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.arrays -= 1;
        out.write_all(b"]")
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.objects += 1;
        self.is_empty = true;
        out.write_all(b"{")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        if !std::mem::take(&mut self.is_empty) {
            self.new_line(out, self.objects - 1)?;
        }
        self.objects -= 1;
        out.write_all(b"}")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.is_empty = false;
        out.write_all(if first { b"" } else { b"," })?;
        self.new_line(out, self.objects)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(if self.is_open() { b": " } else { b":" })
    }
}
