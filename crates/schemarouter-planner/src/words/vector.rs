//! Short vectors of meaning, in bytes.

use multiversion::multiversion;

/// The length of every vector.
pub const DIMENSIONS: usize = 128;
/// A component of a unit vector is stored as this many times itself.
const SCALE: f32 = 280.0;

/// A unit vector, or all zeros.
pub(crate) type Vector = [i8; DIMENSIONS];

/// A weighted sum of vectors.
#[derive(Clone)]
pub(crate) struct Sum(pub(crate) [f32; DIMENSIONS]);

impl Default for Sum {
    fn default() -> Self {
        Self([0.0; DIMENSIONS])
    }
}

impl Sum {
    pub(crate) fn add(&mut self, vector: &Vector, weight: f32) {
        self.0
            .iter_mut()
            .zip(vector)
            .for_each(|(sum, &component)| *sum += weight * f32::from(component));
    }

    pub(crate) fn length(&self) -> f32 {
        self.0
            .iter()
            .map(|component| component * component)
            .sum::<f32>()
            .sqrt()
    }

    pub(crate) fn direction(&self) -> Vector {
        let scale = SCALE / self.length().max(f32::MIN_POSITIVE * SCALE);
        self.0
            .map(|component| (component * scale + 0.5_f32.copysign(component)) as i8)
    }
}

#[inline(always)]
fn dot(left: &Vector, right: &Vector) -> f32 {
    let sum: i32 = left
        .iter()
        .zip(right)
        .map(|(&left, &right)| i32::from(left) * i32::from(right))
        .sum();
    sum as f32 * (1.0 / (SCALE * SCALE))
}

pub(crate) fn cosine(left: &Vector, right: &Vector) -> f32 {
    dot(left, right)
}

/// Appends the cosine of `vector` with each of `others`. The sums are of integers, so every
/// processor gives the same result.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx512vnni", "x86_64+avx2"))]
pub(crate) fn cosines(vector: &Vector, others: &[Vector], out: &mut Vec<f32>) {
    let start = out.len();
    out.resize(start + others.len(), 0.0);
    for (cosine, other) in out[start..].iter_mut().zip(others) {
        *cosine = dot(vector, other);
    }
}

/// Stored bytes as vectors.
pub(crate) fn from_bytes(bytes: &[u8]) -> &[Vector] {
    bytemuck::cast_slice::<u8, i8>(bytes).as_chunks().0
}
