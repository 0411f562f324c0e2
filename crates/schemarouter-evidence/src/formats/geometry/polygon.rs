//! Whether a point lies on a face.

pub(crate) type Position = [f64; 3];

/// How far off a point may be, as a share of the face's size.
const SIZE_TOLERANCE: f64 = 1e-4;
/// And as a share of its distance from the origin, since STL holds seven digits.
const ROUNDING_TOLERANCE: f64 = 1e-6;

/// Whether `point` is on the polygon, which may be concave or a little warped. One corner alone is a site.
pub(crate) fn lies_on(point: Position, corners: &[Position]) -> bool {
    // From here on the point is the origin.
    let around: Vec<Position> = corners.iter().map(|&corner| minus(corner, point)).collect();
    let Some(&first) = around.first() else {
        return false;
    };
    let edges = || {
        around
            .iter()
            .copied()
            .zip(around.iter().copied().cycle().skip(1))
    };
    let largest = |measure: &dyn Fn(Position) -> f64| {
        around
            .iter()
            .map(|&corner| measure(minus(corner, first)))
            .fold(0.0, f64::max)
    };
    let area = edges().fold([0.0; 3], |sum, (from, to)| {
        minus(sum, cross(minus(to, first), minus(from, first)))
    });
    let normal = area.map(|part| part / length(area).max(f64::MIN_POSITIVE));
    let tolerance = largest(&length) * SIZE_TOLERANCE + length(corners[0]) * ROUNDING_TOLERANCE;
    let warp = largest(&|corner| dot(corner, normal).abs());
    let turned: f64 = edges()
        .map(|(from, to)| {
            let in_plane = dot(from, to) - dot(from, normal) * dot(to, normal);
            dot(cross(from, to), normal).atan2(in_plane)
        })
        .sum();
    let is_inside = length(area) > 0.0 && turned.abs() > std::f64::consts::PI;
    (is_inside && dot(first, normal).abs() <= tolerance + warp)
        || edges().any(|(from, to)| distance_to_edge(from, to) <= tolerance + warp)
}

fn distance_to_edge(from: Position, to: Position) -> f64 {
    let back = minus(from, to);
    let share = (dot(from, back) / dot(back, back).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    length(minus(from, back.map(|part| part * share)))
}

fn minus(left: Position, right: Position) -> Position {
    std::array::from_fn(|axis| left[axis] - right[axis])
}

fn dot(left: Position, right: Position) -> f64 {
    (0..3).map(|axis| left[axis] * right[axis]).sum()
}

fn cross(left: Position, right: Position) -> Position {
    std::array::from_fn(|axis| {
        let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
        left[next] * right[last] - left[last] * right[next]
    })
}

fn length(vector: Position) -> f64 {
    dot(vector, vector).sqrt()
}
