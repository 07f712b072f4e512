//! One self-contained HTML page.

mod table;

pub use table::coefficient_table;

use crate::error::Error;
use crate::figure::Figure;
use crate::kinds::Coefficient;
use crate::text::html;

/// Returns `text` as a paragraph of HTML, in which none of it is markup.
pub fn paragraph(text: &str) -> String {
    format!("<p>{}</p>\n", html(text))
}

/// One HTML page of facts, findings, coefficients and figures, in that order.
///
/// It has no scripts and loads nothing. Each figure is laid out twice, for wide and for narrow
/// screens. All text is shown as written, and never read as markup.
///
/// ```
/// use blr_plot::{Coefficient, Figure, Report};
///
/// let slope = Coefficient { name: "dose".into(), mean: 2.0, sd: Some(0.1), interval: Some((1.8, 2.2)) };
/// let coefficients = [slope];
/// let page = Report::new("response ~ dose")
///     .fact("Rows", "120")
///     .finding("The 95% intervals hold 94% of the rows.")
///     .coefficients(0.95, &coefficients)
///     .figure("Estimates", "Each with its interval.", Figure::coefficients(0.95, &coefficients))
///     .to_html()?;
/// assert!(page.contains("<h1>response ~ dose</h1>"));
/// # Ok::<(), blr_plot::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Report {
    title: String,
    facts: String,
    findings: String,
    coefficients: Option<(f64, Vec<Coefficient>)>,
    footnotes: String,
    figures: Vec<Section>,
}

#[derive(Debug, Clone)]
struct Section {
    heading: String,
    caption: String,
    figure: Figure,
}

impl Report {
    /// An empty report.
    pub fn new(title: &str) -> Self {
        Self {
            title: html(title),
            facts: String::new(),
            findings: String::new(),
            coefficients: None,
            footnotes: String::new(),
            figures: Vec::new(),
        }
    }

    /// Adds a key fact, such as the number of rows.
    pub fn fact(mut self, name: &str, value: &str) -> Self {
        self.facts += &format!("<div><dt>{}</dt><dd>{}</dd></div>\n", html(name), html(value));
        self
    }

    /// Adds a finding in plain words.
    pub fn finding(mut self, text: &str) -> Self {
        self.findings += &format!("<li>{}</li>\n", html(text));
        self
    }

    /// Adds a finding that stands out as a warning.
    pub fn warning(mut self, text: &str) -> Self {
        self.findings +=
            &format!("<li class=\"warning\"><strong>Warning:</strong> {}</li>\n", html(text));
        self
    }

    /// Sets the table of coefficients, with their intervals at `level`.
    pub fn coefficients(self, level: f64, coefficients: &[Coefficient]) -> Self {
        Self { coefficients: Some((level, coefficients.to_vec())), ..self }
    }

    /// Adds a sentence under that table.
    pub fn footnote(mut self, text: &str) -> Self {
        self.footnotes += &paragraph(text);
        self
    }

    /// Adds a figure under a heading and a caption that says how to read it.
    pub fn figure(mut self, heading: &str, caption: &str, figure: Figure) -> Self {
        self.figures.push(Section { heading: html(heading), caption: html(caption), figure });
        self
    }

    /// Returns the page.
    ///
    /// # Errors
    ///
    /// Those of [`coefficient_table`] and [`Figure::to_svg`].
    pub fn to_html(&self) -> Result<String, Error> {
        let mut body = String::new();
        if !self.facts.is_empty() {
            body += &format!("<dl>\n{}</dl>\n", self.facts);
        }
        if !self.findings.is_empty() {
            body += &section("Findings", &format!("<ul>\n{}</ul>\n", self.findings));
        }
        if let Some((level, coefficients)) = &self.coefficients {
            body += &section(
                "Coefficients",
                &(coefficient_table(*level, coefficients)? + &self.footnotes),
            );
        }
        for Section { heading, caption, figure } in &self.figures {
            let view = |class, svg| {
                format!(
                    "<div class=\"{class}\" role=\"img\" aria-label=\"{heading}\">{svg}</div>\n"
                )
            };
            let views = view("wide", figure.to_svg()?) + &view("narrow", figure.to_narrow_svg()?);
            body += &section(
                heading,
                &format!("<figure><figcaption>{caption}</figcaption>\n{views}</figure>\n"),
            );
        }
        Ok(format!(
            include_str!("page.html"),
            title = self.title,
            style = include_str!("page.css"),
            body = body
        ))
    }
}

fn section(heading: &str, content: &str) -> String {
    format!("<section>\n<h2>{heading}</h2>\n{content}</section>\n")
}
