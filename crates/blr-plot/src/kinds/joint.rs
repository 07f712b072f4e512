//! The joint density of two coefficients.

use std::f64::consts::TAU;

use crate::error::Error;
use crate::figure::Figure;
use crate::mark::{BLUE, Ink, Mark, Shape, VERMILION, tint};
use crate::number::{percent, significant};
use crate::panel::Panel;

/// The probability within each contour, outermost first, and the strength of its colour.
const REGIONS: [(f64, f64); 4] = [(0.99, 0.14), (0.95, 0.3), (0.8, 0.52), (0.5, 0.78)];

const CORNERS: usize = 180;

/// The correlation past which the contours are too thin to tell apart.
const THIN: f64 = 0.99;

/// A Gaussian or Student-t distribution of two coefficients.
#[derive(Debug, Clone, PartialEq)]
pub struct Joint {
    /// The names, of the horizontal and then the vertical coefficient.
    pub names: [String; 2],
    /// The means.
    pub mean: [f64; 2],
    /// The symmetric scale matrix, which for a Gaussian is the covariance.
    pub scale: [[f64; 2]; 2],
    /// The degrees of freedom; `None` for a Gaussian.
    pub dof: Option<f64>,
    /// A point to mark, such as the true values, with its label.
    pub marked: Option<(String, [f64; 2])>,
}

impl Joint {
    fn spreads(&self) -> [f64; 2] {
        [self.scale[0][0].sqrt(), self.scale[1][1].sqrt()]
    }

    fn correlation(&self) -> f64 {
        let [first, second] = self.spreads();
        if self.scale[0][1] == 0.0 { 0.0 } else { self.scale[0][1] / first / second }
    }

    fn check(&self) -> Result<(), Error> {
        if !self.mean.iter().chain(self.scale.as_flattened()).all(|value| value.is_finite()) {
            Err(Error::BadJoint("a mean or scale is not finite"))
        } else if self.dof.is_some_and(|dof| dof.is_nan() || dof <= 0.0) {
            Err(Error::BadJoint("the degrees of freedom are not positive"))
        } else if self.scale[0][0] < 0.0
            || self.scale[1][1] < 0.0
            || self.correlation().abs() > 1.0 + 1e-9
        {
            Err(Error::BadJoint("the scale matrix is not positive semidefinite"))
        } else if !self.radius(REGIONS[0].0).is_finite() {
            Err(Error::BadJoint("the degrees of freedom are so few that the regions have no end"))
        } else {
            Ok(())
        }
    }

    /// The Mahalanobis radius r that holds probability p: r² = ν((1 − p)^(−2/ν) − 1), which tends
    /// to −2 log(1 − p) as ν grows.
    fn radius(&self, probability: f64) -> f64 {
        let gaussian = -2.0 * (-probability).ln_1p();
        let dof = self.dof.filter(|dof| dof.is_finite());
        dof.map_or(gaussian, |dof| dof * (gaussian / dof).exp_m1()).sqrt()
    }

    /// The first coefficient beside the part of the second that is not correlated with it.
    fn sheared(&self) -> Self {
        let slope = self.scale[0][1] / self.scale[0][0];
        let rest = (self.scale[1][1] - slope * self.scale[0][1]).max(0.0);
        let shear = |[x, y]: [f64; 2]| [x, (y - self.mean[1]) - slope * (x - self.mean[0])];
        Self {
            names: [self.names[0].clone(), format!("{} − ridge", self.names[1])],
            mean: shear(self.mean),
            scale: [[self.scale[0][0], 0.0], [0.0, rest]],
            dof: self.dof,
            marked: self.marked.clone().map(|(label, point)| (label, shear(point))),
        }
    }
}

impl Panel {
    /// The regions of highest density that hold 50%, 80%, 95% and 99% of `joint`.
    pub fn posterior(joint: &Joint) -> Self {
        let mut panel = Self::new(joint.names[0].as_str(), joint.names[1].as_str());
        panel.check(joint.check());
        let (spreads, correlation) = (joint.spreads(), joint.correlation().clamp(-1.0, 1.0));
        let rest = ((1.0 - correlation) * (1.0 + correlation)).sqrt();
        for (probability, strength) in REGIONS {
            let radius = joint.radius(probability);
            let ellipse = (0..=CORNERS).map(|corner| {
                let (sine, cosine) = (TAU * corner as f64 / CORNERS as f64).sin_cos();
                let standard = [cosine, correlation * cosine + rest * sine];
                [0, 1].map(|side| joint.mean[side] + radius * spreads[side] * standard[side])
            });
            let fill = Mark::new(Shape::Area, Ink::new(tint(BLUE, strength), 0.0), ellipse.clone());
            // The outline keeps a region visible when it is thinner than a pixel.
            let outline = Mark::new(Shape::Line, Ink::new(BLUE, 0.7).opacity(0.6), ellipse);
            panel =
                panel.with(fill.label(format!("{} region", percent(probability)))).with(outline);
        }
        panel = panel.with(
            Mark::new(Shape::Rings, Ink::new(VERMILION, 2.4), [joint.mean]).label("posterior mean"),
        );
        match &joint.marked {
            Some((label, [x, y])) => panel.cross(label, *x, *y),
            None => panel,
        }
    }
}

impl Figure {
    /// [`Panel::posterior`], titled with the correlation.
    ///
    /// Past a correlation of ±0.99 the regions form a thin ridge, and a second panel lays it flat.
    pub fn posterior(joint: &Joint) -> Self {
        let correlation = joint.correlation().clamp(-1.0, 1.0);
        let nines = (-(1.0 - correlation.abs()).log10()).clamp(0.0, 10.0).round() as usize;
        let title = format!("Correlation {correlation:.*}", (nines + 1).max(2)).replace('-', "−");
        let panel = Panel::posterior(joint).title(title);
        if correlation.abs() > THIN && correlation.abs() < 1.0 {
            let slope = significant(joint.scale[0][1] / joint.scale[0][0], 4);
            let flat = Panel::posterior(&joint.sheared())
                .title(format!("The ridge, of slope {slope}, laid flat"));
            Self::grid([panel, flat])
        } else {
            Self::new(panel)
        }
    }
}
