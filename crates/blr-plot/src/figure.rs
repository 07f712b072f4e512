//! A grid of panels, and the files that it is written to.

use std::path::Path;

use crate::draw::Page;
use crate::error::Error;
use crate::panel::Panel;

const MOST_PANELS: usize = 100;

/// The dots that all of a figure's clouds may use between them; each costs about 100 bytes.
const DOTS: usize = 6_000;

/// The kinds of file that a figure is written as.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Scalable vector graphics, with text as text.
    Svg,
    /// An image with two pixels for each of the SVG's.
    #[cfg(feature = "png")]
    Png,
}

impl Format {
    /// Returns the format that a file's extension names, in either case.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownFormat`] if it names none.
    pub fn of(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("svg") => Ok(Self::Svg),
            #[cfg(feature = "png")]
            Some("png") => Ok(Self::Png),
            _ => {
                let known = if cfg!(feature = "png") { ".svg or .png" } else { ".svg" };
                Err(Error::UnknownFormat { path: path.to_owned(), known })
            }
        }
    }
}

/// A grid of up to 100 panels under one title and one legend.
///
/// The panels' clouds share one allowance of detail, so that a dozen stay under a megabyte of SVG
/// whatever the number of rows. Beyond that, the size grows with the number of panels.
#[derive(Debug, Clone)]
#[must_use]
pub struct Figure {
    panels: Vec<Panel>,
    title: String,
    note: String,
    columns: Option<usize>,
}

impl Figure {
    /// A figure of one panel.
    pub fn new(panel: Panel) -> Self {
        Self::grid([panel])
    }

    /// A figure of several panels, row by row.
    pub fn grid(panels: impl IntoIterator<Item = Panel>) -> Self {
        let panels = panels.into_iter().collect();
        Self { panels, title: String::new(), note: String::new(), columns: None }
    }

    /// Sets the number of panels in a row, from 1 to 10. The default is at most 3.
    pub fn columns(self, columns: usize) -> Self {
        Self { columns: Some(columns.clamp(1, 10)), ..self }
    }

    /// Sets the title.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Adds a sentence to the small print under the panels.
    pub fn note(self, sentence: impl AsRef<str>) -> Self {
        Self { note: format!("{} {}", self.note, sentence.as_ref()), ..self }
    }

    /// Returns the figure as an SVG document, which can also be placed in HTML as it is.
    ///
    /// # Errors
    ///
    /// [`Error::Empty`] if there is no panel or a panel has no finite value, and the other
    /// variants of [`Error`] for the faults in the numbers that they name.
    pub fn to_svg(&self) -> Result<String, Error> {
        let columns = self.columns.unwrap_or(if self.panels.len() == 4 { 2 } else { 3 });
        let columns = columns.min(self.panels.len());
        let width = match columns {
            0 | 1 => 680.0,
            2 => 860.0,
            _ => 320.0 * columns as f64,
        };
        self.render(Page { width, columns, dots: DOTS })
    }

    /// Returns the figure in one column as wide as a phone, with its text at full size.
    pub(crate) fn to_narrow_svg(&self) -> Result<String, Error> {
        self.render(Page { width: 360.0, columns: 1, dots: DOTS / 2 })
    }

    fn render(&self, page: Page) -> Result<String, Error> {
        match self.panels.len() {
            0 => Err(Error::Empty),
            1..=MOST_PANELS => page.svg(&self.title, &self.note, &self.panels),
            found => Err(Error::TooManyPanels { found, limit: MOST_PANELS }),
        }
    }

    /// Returns the bytes of the figure's file.
    ///
    /// # Errors
    ///
    /// Those of [`Figure::to_svg`].
    pub fn to_bytes(&self, format: Format) -> Result<Vec<u8>, Error> {
        let svg = self.to_svg()?;
        match format {
            Format::Svg => Ok(svg.into_bytes()),
            #[cfg(feature = "png")]
            Format::Png => crate::draw::png::from_svg(&svg),
        }
    }

    /// Writes the figure in the format that the file's extension names.
    ///
    /// # Errors
    ///
    /// Those of [`Format::of`] and [`Figure::to_svg`], which leave the file as it was, and
    /// [`Error::Write`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        std::fs::write(path, self.to_bytes(Format::of(path)?)?)
            .map_err(|cause| Error::Write { path: path.to_owned(), reason: cause.to_string() })
    }
}
