//! A summary to and from its saved form.

use std::collections::HashMap;

use super::centre::Centre;
use super::distinct::Distinct;
use super::moments::{Moments, Unfaded};
use super::{Summary, tally::Tally};
use crate::error::{Error, MAX_COEFFICIENTS, MAX_VALUE, Result, expect_within_limit, in_range};
use crate::input::{Kind, Part, Term, Terms};
use crate::linalg::Backend;
use crate::schema::{self, Triangle, saved_as};

const UNSOUND: Error =
    Error::Inconsistent("the summary's parts differ in size or are out of range");

saved_as!(Summary<B>, schema::Summary);

impl<B: Backend> Summary<B> {
    fn save(&self) -> schema::Summary {
        self.moments.save()
    }

    fn restore(saved: schema::Summary) -> Result<Self> {
        Ok(Self::holding(B::default(), Moments::restore(saved)?))
    }
}

impl Moments {
    pub(crate) fn save(&self) -> schema::Summary {
        let Tally { rows, count, log_weight } = self.tally;
        schema::Summary {
            tally: schema::Tally { rows, count, log_weight },
            centre: self.centre.save(),
            factor: Triangle::of(&self.factor),
            unfaded: self.unfaded.as_ref().map(|unfaded| schema::Unfaded {
                centre: unfaded.centre.save(),
                squares: unfaded.squares.clone(),
                factor: unfaded.factor.as_ref().map(Triangle::of),
            }),
            terms: self.terms.as_ref().map(Terms::save),
            distinct: self.distinct.as_ref().map(|distinct| {
                distinct.0.iter().map(|(row, count)| (row.clone(), *count)).collect()
            }),
        }
    }

    pub(crate) fn restore(saved: schema::Summary) -> Result<Self> {
        let (factor, schema::Tally { rows, count, log_weight }) =
            (saved.factor.restore()?, saved.tally);
        let features = factor.size().checked_sub(1).ok_or(UNSOUND)?;
        expect_within_limit(features)?;
        let centre = Centre::restore(saved.centre, features)?;
        let counted = (0.0..=MAX_VALUE).contains(&count) && log_weight.is_finite();
        if !counted || (rows > 0) != (count > 0.0) || (rows > 0) != (centre.weight > 0.0) {
            return Err(Error::Inconsistent("the summary's rows, count and weight disagree"));
        }
        let unfaded = |schema::Unfaded { centre, squares, factor }| {
            let (centre, factor) =
                (Centre::restore(centre, features)?, factor.map(Triangle::restore).transpose()?);
            let sound = centre.weight > 0.0
                && squares.len() == features + 1
                && squares.iter().all(|square| (0.0..f64::INFINITY).contains(square))
                && factor.as_ref().is_none_or(|factor| factor.size() == features + 1);
            sound
                .then(|| Box::new(Unfaded { centre, squares, factor, gap: Vec::new() }))
                .ok_or(UNSOUND)
        };
        let distinct = |rows: Vec<(schema::Row, f64)>| {
            rows.iter().all(|row| row.1 > 0.0 && row.1 <= MAX_VALUE).ok_or(UNSOUND)?;
            Ok(Distinct(rows.into_iter().collect()))
        };
        Ok(Self {
            distinct: saved.distinct.map(distinct).transpose()?,
            tally: Tally { rows, count, log_weight },
            centre,
            factor,
            unfaded: saved.unfaded.map(unfaded).transpose()?,
            terms: saved.terms.map(|terms| Terms::restore(terms, features)).transpose()?,
        })
    }
}

impl Centre {
    fn save(&self) -> schema::Centre {
        let Self { weight, origin, offset } = self.clone();
        schema::Centre { weight, origin, offset }
    }

    fn restore(
        schema::Centre { weight, origin, offset }: schema::Centre,
        features: usize,
    ) -> Result<Self> {
        let sound = |values: &[f64]| {
            values.len() == features + 1 && values.iter().all(|&value| in_range(0.5 * value))
        };
        ((0.0..=MAX_VALUE).contains(&weight) && sound(&origin) && sound(&offset)).ok_or(UNSOUND)?;
        Ok(Self { weight, origin, offset })
    }
}

impl Terms {
    fn save(&self) -> Vec<Vec<schema::Part>> {
        let part = |part: &Part| {
            let kind = Some(match part.kind {
                Kind::Plain | Kind::Line => schema::PartKind::Plain,
                Kind::Category { reference } => schema::PartKind::Category { reference },
                Kind::Spline => schema::PartKind::Spline,
                Kind::Pooled | Kind::Wiggles => schema::PartKind::Pooled,
            });
            schema::Part {
                id: part.id,
                width: part.width,
                sums_to_one: part.sums_to_one(),
                anchor: part.anchor,
                kind,
            }
        };
        self.0.iter().map(|term| term.0.iter().map(part).collect()).collect()
    }

    fn restore(saved: Vec<Vec<schema::Part>>, features: usize) -> Result<Self> {
        let part = |schema::Part { id, width, sums_to_one, anchor, kind }| {
            let kind = match kind {
                Some(schema::PartKind::Category { reference }) => Kind::Category { reference },
                Some(schema::PartKind::Spline) => Kind::Spline,
                Some(schema::PartKind::Pooled) => Kind::Pooled,
                None if sums_to_one => Kind::Category { reference: 0 },
                Some(schema::PartKind::Plain) | None => Kind::Plain,
            };
            Part { id, width, kind, anchor }
        };
        let terms = Self(
            saved.into_iter().map(|term| Term(term.into_iter().map(part).collect())).collect(),
        );
        let mut seen = HashMap::new();
        let mut sound = |part: &Part| {
            let least = match part.kind {
                Kind::Category { reference } => reference,
                Kind::Spline => 3,
                _ => 0,
            };
            part.width > least
                && part.id <= u32::MAX as usize
                && in_range(part.anchor)
                && (part.anchor == 0.0 || part.width == 1)
                && *seen.entry(part.id).or_insert(*part) == *part
        };
        let sound = terms.0.iter().all(|term| {
            (1..=MAX_COEFFICIENTS).contains(&term.0.len()) && term.0.iter().all(&mut sound)
        });
        (sound && terms.width() == features)
            .ok_or(Error::Inconsistent("the terms do not describe the columns"))?;
        Ok(terms)
    }
}
