//! Basis functions: from a row of inputs to a row of features.

mod expand;
mod family;

use std::ops::Range;
use std::sync::Arc;

pub use expand::Expanded;
use family::{Closure, Family};

use crate::error::{
    Error, Result, expect_finite, expect_length, expect_positive, expect_setting,
    expect_within_limit,
};
use crate::input::{Kind, Part, Rows, Term, Terms};

/// Returns `count` evenly spaced points with the ends of `range` among them, or its middle if `count` is 1.
pub fn evenly_spaced(count: usize, range: Range<f64>) -> Vec<f64> {
    let share = |index: usize| if count == 1 { 0.5 } else { index as f64 / (count - 1) as f64 };
    (0..count).map(|index| range.start + (range.end - range.start) * share(index)).collect()
}

/// A list of terms, each a family of functions of the inputs or a product of families.
///
/// Inputs are counted from zero. The intercept is not part of a basis; the prior adds it.
///
/// ```
/// use blr_core::basis::Basis;
///
/// let basis = Basis::input(0).and(Basis::input(0).times(&Basis::categories(1, 2)?)?);
/// assert_eq!(basis.row(&[3.0, 1.0])?, [3.0, 0.0, 3.0]);
/// # Ok::<(), blr_core::Error>(())
/// ```
///
/// # Errors
///
/// Every constructor gives [`Error::BadSetting`] for an empty family, a width or period that is not
/// positive, or an empty range, and [`Error::TooManyCoefficients`] past the limit.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Basis {
    families: Vec<Family>,
    /// Each term lists the families that it multiplies.
    terms: Vec<Vec<usize>>,
}

impl Basis {
    fn single(family: Family) -> Result<Self> {
        let width = family.width();
        expect_setting("the number of basis functions", width as f64, width > 0, "at least 1")?;
        expect_within_limit(width)?;
        Ok(Self { families: vec![family], terms: vec![vec![0]] })
    }

    /// The input itself.
    pub fn input(input: usize) -> Self {
        Self { families: vec![Family::Input { input, anchor: 0.0 }], terms: vec![vec![0]] }
    }

    /// One raw power of an input, as one term.
    pub fn power(input: usize, exponent: usize) -> Result<Self> {
        expect_setting(
            "a raw power",
            exponent as f64,
            (1..=64).contains(&exponent),
            "from 1 to 64",
        )?;
        Ok(Self { terms: vec![vec![0; exponent]], ..Self::input(input) })
    }

    /// x, x², … up to `degree`, each a term of its own.
    pub fn raw_polynomial(input: usize, degree: usize) -> Result<Self> {
        Self::power(input, degree)?;
        Ok(Self {
            terms: (1..=degree).map(|exponent| vec![0; exponent]).collect(),
            ..Self::input(input)
        })
    }

    /// The Legendre polynomials √(2j+1)·Pⱼ for j from 1 to `degree`, with `range` mapped to [−1, 1].
    pub fn polynomial(input: usize, degree: usize, range: Range<f64>) -> Result<Self> {
        Self::single(Family::Legendre { input, degree, range: checked_range(range)? })
    }

    /// exp(−(x − c)²/(2·width²)) at each of `centres`.
    pub fn gaussian(input: usize, centres: &[f64], width: f64) -> Result<Self> {
        Self::gaussian_on(&[input], centres.as_chunks::<1>().0, &[width])
    }

    /// exp(−½·Σ((xᵢ − cᵢ)/widthᵢ)²) over several inputs. Each centre, like `widths`, has one entry for
    /// each of `inputs`.
    pub fn gaussian_on(
        inputs: &[usize],
        centres: &[impl AsRef<[f64]>],
        widths: &[f64],
    ) -> Result<Self> {
        expect_setting(
            "the number of inputs",
            inputs.len() as f64,
            !inputs.is_empty(),
            "at least 1",
        )?;
        expect_length("widths", inputs.len(), widths.len())?;
        let mut flat = Vec::new();
        for centre in centres {
            expect_length("coordinates in each centre", inputs.len(), centre.as_ref().len())?;
            flat.extend(checked_centres(centre.as_ref())?);
        }
        let widths = widths
            .iter()
            .map(|&width| expect_positive("the width", width))
            .collect::<Result<_>>()?;
        Self::single(Family::Gaussian { inputs: inputs.to_vec(), centres: flat, widths })
    }

    /// 1/(1 + exp(−(x − c)/width)) at each of `centres`.
    pub fn sigmoid(input: usize, centres: &[f64], width: f64) -> Result<Self> {
        Self::single(Family::Sigmoid {
            input,
            centres: checked_centres(centres)?,
            width: expect_positive("the width", width)?,
        })
    }

    /// `count` (4 or more) cubic B-splines on even knots that continue past both ends of `range`.
    /// Beyond the range each goes on as a straight line.
    pub fn spline(input: usize, count: usize, range: Range<f64>) -> Result<Self> {
        expect_setting("the number of cubic splines", count as f64, count >= 4, "at least 4")?;
        Self::single(Family::Spline { input, count, range: checked_range(range)? })
    }

    /// sin(2πkx/period), then the cosine, for k from 1 to `harmonics`.
    pub fn fourier(input: usize, harmonics: usize, period: f64) -> Result<Self> {
        Self::single(Family::Fourier {
            input,
            harmonics,
            period: expect_positive("the period", period)?,
        })
    }

    /// One 0/1 column for each level of an input that holds 0, 1, … up to `levels − 1`. The first is the
    /// reference.
    pub fn categories(input: usize, levels: usize) -> Result<Self> {
        Self::categories_against(input, levels, 0)
    }

    /// The same, with the other levels reported as differences from `reference`. No prediction depends on it.
    pub fn categories_against(input: usize, levels: usize, reference: usize) -> Result<Self> {
        let basis = Self::single(Family::Categories { input, levels, reference })?;
        expect_setting(
            "the reference level",
            reference as f64,
            reference < levels,
            "one of the levels",
        )?;
        Ok(basis)
    }

    /// The code of a level that was never seen, for [`Posterior::predict_new_levels`](crate::Posterior::predict_new_levels).
    /// Its features are the mean of every level's.
    pub const NEW_LEVEL: f64 = family::NEW_LEVEL;

    /// Returns the id, the input and the number of levels of each category.
    pub(crate) fn categories_of(&self) -> Vec<(usize, usize, usize)> {
        let category = |(id, family): (usize, &Family)| match *family {
            Family::Categories { input, levels, .. } => Some((id, input, levels)),
            _ => None,
        };
        self.families.iter().enumerate().filter_map(category).collect()
    }

    /// One term of `width` features, which `function(inputs, features)` fills in for each row.
    pub fn custom(
        width: usize,
        function: impl Fn(&[f64], &mut [f64]) + Send + Sync + 'static,
    ) -> Result<Self> {
        Self::single(Family::Custom { width, function: Closure(Arc::new(function)) })
    }

    /// Returns `other`'s terms, with its families added to this basis's.
    fn adopt(&mut self, other: &Self) -> Vec<Vec<usize>> {
        let mut id = |family: &Family| {
            self.families.iter().position(|own| own.same_functions(family)).unwrap_or_else(|| {
                self.families.push(family.clone());
                self.families.len() - 1
            })
        };
        let ids: Vec<usize> = other.families.iter().map(&mut id).collect();
        other.terms.iter().map(|term| term.iter().map(|&family| ids[family]).collect()).collect()
    }

    /// Returns this basis's terms followed by `other`'s. Anchors are dropped.
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        let terms = self.adopt(&other);
        self.terms.extend(terms);
        self.unanchored()
    }

    /// Returns the product of each term of this basis with each of `other`. This basis's terms, and
    /// within a term its columns, vary fastest. Anchors are dropped.
    ///
    /// # Errors
    ///
    /// [`Error::TooManyCoefficients`] past the limit, and [`Error::Incompatible`] if a family of several
    /// functions would be multiplied by itself.
    pub fn times(mut self, other: &Self) -> Result<Self> {
        expect_within_limit(self.width().saturating_mul(other.width()))?;
        let (right, left) = (self.adopt(other), std::mem::take(&mut self.terms));
        for (left, right) in
            right.iter().flat_map(|right| left.iter().map(move |left| (left, right)))
        {
            if left.iter().any(|id| right.contains(id) && self.families[*id].width() > 1) {
                return Err(Error::Incompatible(
                    "a family of basis functions cannot be multiplied by itself",
                ));
            }
            self.terms.push([left.as_slice(), right].concat());
        }
        Ok(self.unanchored())
    }

    fn unanchored(mut self) -> Self {
        for family in &mut self.families {
            if let Family::Input { anchor, .. } = family {
                *anchor = 0.0;
            }
        }
        self
    }

    /// Returns the basis with its products and raw powers taken about `typical`, a row of inputs.
    ///
    /// The square of a timestamp has no digits left for its curvature; the square of its distance from
    /// a typical row has. Only inputs whose products come with all their lower-order terms are moved, so
    /// the model stays the same, and a posterior reports its coefficients on the original columns. This
    /// needs a prior that [ignores origins](crate::Prior::ignores_origins).
    ///
    /// # Errors
    ///
    /// [`Error::WrongLength`] if `typical` is too short, and [`Error::BadSetting`] if a value that is
    /// used is not finite.
    pub fn anchored(mut self, typical: &[f64]) -> Result<Self> {
        self.expect_inputs(typical.len())?;
        for id in self.terms().shiftable() {
            if let Family::Input { input, anchor } = &mut self.families[id] {
                *anchor = expect_finite("an anchor", typical[*input])?;
            }
        }
        Ok(self)
    }

    /// Returns the number of features.
    pub fn width(&self) -> usize {
        self.terms.iter().fold(0, |width, term| width.saturating_add(self.term_width(term)))
    }

    fn term_width(&self, term: &[usize]) -> usize {
        term.iter().map(|&id| self.families[id].width()).product()
    }

    /// Returns how the features group into terms.
    pub fn terms(&self) -> Terms {
        let part = |&id: &usize| {
            let family = &self.families[id];
            let anchor = if let Family::Input { anchor, .. } = family { *anchor } else { 0.0 };
            let kind = match *family {
                Family::Categories { reference, .. } => Kind::Category { reference },
                Family::Spline { .. } => Kind::Spline,
                Family::Gaussian { .. } | Family::Sigmoid { .. } => Kind::Pooled,
                _ => Kind::Plain,
            };
            Part { id, width: family.width(), kind, anchor }
        };
        Terms(self.terms.iter().map(|term| Term(term.iter().map(part).collect())).collect())
    }

    /// Returns the features of `inputs`, to pass wherever rows are taken. They are computed block by
    /// block as they are used, so the design matrix is never held whole.
    pub fn of<'a, L, X: Rows<L> + ?Sized>(&'a self, inputs: &'a X) -> Expanded<'a, X, L> {
        Expanded::new(self, inputs)
    }

    fn expect_inputs(&self, found: usize) -> Result<()> {
        let needed = self.families.iter().map(Family::inputs_needed).max().unwrap_or(0);
        expect_length("inputs", needed.max(found), found)
    }
}

fn checked_range(range: Range<f64>) -> Result<Range<f64>> {
    let length = expect_finite("the end of the range", range.end)?
        - expect_finite("the start of the range", range.start)?;
    expect_positive("the length of the range", length)?;
    Ok(range)
}

fn checked_centres(centres: &[f64]) -> Result<Vec<f64>> {
    centres.iter().map(|&centre| expect_finite("a centre", centre)).collect()
}
