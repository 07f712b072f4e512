//! Cutting shapes to the unit square. `plotters` would move outside points onto the edge instead,
//! which changes a line's slope.

use crate::mark::{Point, is_finite};

#[derive(Clone, Copy)]
struct Edge {
    side: usize,
    at: f64,
}

const EDGES: [Edge; 4] = [
    Edge { side: 0, at: 0.0 },
    Edge { side: 0, at: 1.0 },
    Edge { side: 1, at: 0.0 },
    Edge { side: 1, at: 1.0 },
];

impl Edge {
    fn holds(self, point: Point) -> bool {
        if self.at == 0.0 { point[self.side] >= 0.0 } else { point[self.side] <= 1.0 }
    }

    fn crossing(self, from: Point, to: Point) -> Option<Point> {
        (self.holds(from) != self.holds(to)).then(|| {
            let along = (self.at - from[self.side]) / (to[self.side] - from[self.side]);
            let mut point = [0, 1].map(|side| from[side] + along * (to[side] - from[side]));
            point[self.side] = self.at;
            point
        })
    }
}

pub(super) fn is_inside(point: &Point) -> bool {
    EDGES.iter().all(|edge| edge.holds(*point))
}

/// Returns the pieces of a line that lie inside. A point that is not finite breaks the line.
pub(super) fn line(points: &[Point]) -> Vec<Vec<Point>> {
    let mut pieces = Vec::new();
    let mut piece: Vec<Point> = Vec::new();
    for pair in points.windows(2).filter(|pair| pair.iter().all(is_finite)) {
        let inside = EDGES.iter().try_fold([pair[0], pair[1]], |[from, to], edge| {
            match edge.crossing(from, to) {
                Some(crossing) if edge.holds(from) => Some([from, crossing]),
                Some(crossing) => Some([crossing, to]),
                None => edge.holds(from).then_some([from, to]),
            }
        });
        if let Some([from, to]) = inside {
            if piece.last() != Some(&from) {
                pieces.push(std::mem::replace(&mut piece, vec![from]));
            }
            piece.push(to);
        }
    }
    pieces.push(piece);
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// Returns the part of a polygon that lies inside, by Sutherland and Hodgman's method.
pub(super) fn polygon(points: &[Point]) -> Vec<Point> {
    EDGES.iter().fold(points.to_vec(), |corners, edge| {
        let sides = corners.iter().zip(corners.iter().cycle().skip(1));
        let kept =
            sides.map(|(&from, &to)| [edge.holds(from).then_some(from), edge.crossing(from, to)]);
        kept.flatten().flatten().collect()
    })
}
