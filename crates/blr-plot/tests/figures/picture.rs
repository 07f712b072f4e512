//! Reads a figure as a person would: by the positions and labels of its ticks.

use blr_plot::Figure;

pub(crate) type Point = [f64; 2];

pub(crate) const BLUE: &str = "#0072B2";
pub(crate) const SKY: &str = "#56B4E9";
pub(crate) const CHARCOAL: &str = "#444444";

/// The SVG's units in one pixel.
const PIXEL: f64 = 20.0;

#[derive(Clone)]
pub(crate) struct Element {
    pub(crate) tag: String,
    pub(crate) color: String,
    pub(crate) width: f64,
    pub(crate) text: String,
    pub(crate) points: Vec<Point>,
}

pub(crate) fn elements(svg: &str) -> Vec<Element> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let nodes = document.root_element().children().filter(|node| node.is_element());
    let read = nodes.map(|node| {
        let number = |name| node.attribute(name).map(|value: &str| value.parse::<f64>().unwrap());
        let pairs = node.attribute("points").unwrap_or("").split_whitespace();
        let corners = pairs.map(|pair| {
            <[&str; 2]>::from(pair.split_once(',').unwrap()).map(|at| at.parse().unwrap())
        });
        let place = number("cx").zip(number("cy")).or(number("x").zip(number("y")));
        let color =
            node.attribute("stroke").filter(|&color| color != "none").or(node.attribute("fill"));
        Element {
            tag: node.tag_name().name().to_owned(),
            color: color.unwrap().to_owned(),
            width: number("stroke-width").unwrap_or(0.0) / PIXEL,
            text: node.text().unwrap_or("").trim().to_owned(),
            points: corners.chain(place.map(Point::from)).collect(),
        }
    });
    read.collect()
}

pub(crate) fn texts(figure: &Figure) -> Vec<String> {
    let all = elements(&figure.to_svg().unwrap());
    all.into_iter().filter(|element| element.tag == "text").map(|element| element.text).collect()
}

pub(crate) fn number(label: &str) -> f64 {
    let plain = label.replace('−', "-").replace(',', "");
    plain
        .strip_suffix('%')
        .map_or_else(|| plain.parse().unwrap(), |share| share.parse::<f64>().unwrap() / 100.0)
}

/// One panel of a figure.
pub(crate) struct Picture {
    /// The positions and labels of the ticks along x and along y.
    pub(crate) ticks: [Vec<(f64, String)>; 2],
    inside: Vec<Element>,
}

impl Picture {
    pub(crate) fn of(figure: &Figure) -> Self {
        Self::panels(figure).remove(0)
    }

    pub(crate) fn panels(figure: &Figure) -> Vec<Self> {
        Self::read(&figure.to_svg().unwrap())
    }

    pub(crate) fn read(svg: &str) -> Vec<Self> {
        let all = elements(svg);
        let rules: Vec<_> = (0..all.len())
            .filter(|&at| all[at].tag == "polyline" && all[at].color == CHARCOAL)
            .collect();
        // Each axis is one long line, then a label and a short line for each tick.
        let is_long = |at: usize| {
            (0..2).any(|side| {
                (all[at].points[0][side] - all[at].points[1][side]).abs() > 10.0 * PIXEL
            })
        };
        let axes: Vec<_> = rules.chunk_by(|_, &next| !is_long(next)).collect();
        let panels = axes.chunks(2).map(|pair| {
            let is_upright =
                |axis: &[usize]| all[axis[0]].points[0][0] == all[axis[0]].points[1][0];
            let pair = if is_upright(pair[0]) { [pair[1], pair[0]] } else { [pair[0], pair[1]] };
            let ticks = [0, 1].map(|side| {
                pair[side][1..]
                    .iter()
                    .map(|&at| (all[at].points[0][side], all[at - 1].text.clone()))
                    .collect()
            });
            let is_within = |point: &Point| {
                (0..2).all(|side| {
                    let [from, to] = [0, 1].map(|end| all[pair[side][0]].points[end][side]);
                    (from.min(to) - 2.0..=from.max(to) + 2.0).contains(&point[side])
                })
            };
            let inside = all.iter().filter(|element| element.points.iter().any(is_within));
            Self { ticks, inside: inside.cloned().collect() }
        });
        panels.collect()
    }

    pub(crate) fn labels(&self, side: usize) -> Vec<&str> {
        self.ticks[side].iter().map(|(_, label)| label.as_str()).collect()
    }

    /// Replaces the labels along one side with the numbers that they stand for.
    pub(crate) fn reading(mut self, side: usize, value: impl Fn(&str) -> f64) -> Self {
        self.ticks[side].iter_mut().for_each(|(_, label)| *label = value(label).to_string());
        self
    }

    fn value(&self, side: usize, position: f64) -> f64 {
        let (first, last) = (&self.ticks[side][0], self.ticks[side].last().unwrap());
        number(&first.1)
            + (position - first.0) / (last.0 - first.0) * (number(&last.1) - number(&first.1))
    }

    /// The difference in value that one pixel makes.
    pub(crate) fn pixel(&self, side: usize) -> f64 {
        (self.value(side, PIXEL) - self.value(side, 0.0)).abs()
    }

    /// The corners, as values, of each element that `wanted` picks.
    pub(crate) fn shapes(&self, wanted: impl Fn(&Element) -> bool) -> Vec<Vec<Point>> {
        let read = |point: &Point| [0, 1].map(|side| self.value(side, point[side]));
        self.inside
            .iter()
            .filter(|element| wanted(element))
            .map(|element| element.points.iter().map(read).collect())
            .collect()
    }

    pub(crate) fn polygons(&self, color: &str) -> Vec<Vec<Point>> {
        self.shapes(|element| element.tag == "polygon" && element.color == color)
    }

    pub(crate) fn lines(&self, color: &str, width: f64) -> Vec<Vec<Point>> {
        self.shapes(|element| {
            element.tag == "polyline" && element.color == color && element.width == width
        })
    }

    pub(crate) fn dots(&self, color: &str) -> Vec<Point> {
        self.shapes(|element| element.tag == "circle" && element.color == color).concat()
    }

    /// Whether two points are within a fifth of a pixel, which snapping to pixels would miss.
    pub(crate) fn is_near(&self, found: Point, expected: Point) -> bool {
        (0..2).all(|side| (found[side] - expected[side]).abs() < 0.2 * self.pixel(side))
    }

    #[track_caller]
    pub(crate) fn assert_path(&self, found: &[Point], expected: &[Point]) {
        assert_eq!(found.len(), expected.len(), "{found:?} is not {expected:?}");
        for (&found, &expected) in found.iter().zip(expected) {
            assert!(self.is_near(found, expected), "{found:?} is not {expected:?}");
        }
    }
}
