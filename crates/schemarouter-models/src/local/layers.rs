//! The three operations of an encoder. Matrix products are in 8 bits, scaled by token and by output, so
//! a sentence's vector does not depend on what it is batched with.

use multiversion::multiversion;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::NdTensorView;
use rten_vecmath::{MinMax, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};
use schemarouter_core::Result;

use super::weights::Weights;
use crate::service::unusable;

type Gemm = GemmExecutor<u8, i8, i32>;

pub(super) struct Linear {
    inputs: usize,
    weights: PackedBMatrix<i8>,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

pub(super) struct LayerNorm {
    scales: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Linear {
    /// The layers of these names, side by side as one.
    pub(super) fn load(
        file: &Weights,
        names: &[String],
        inputs: usize,
        outputs: usize,
    ) -> Result<Self> {
        let gemm = Gemm::new();
        // Without VNNI, x86 adds pairs of products in 16 bits.
        let most = if gemm.may_saturate() { 63.0 } else { 127.0 };
        let (mut bytes, mut scales, mut bias) = (Vec::new(), Vec::new(), Vec::new());
        for name in names {
            for row in file
                .tensor(&format!("{name}.weight"), &[outputs, inputs])?
                .chunks(inputs)
            {
                let (low, high) = MinMax::new(row).dispatch();
                let scale = high.max(-low).max(f32::MIN_POSITIVE) / most;
                bytes.extend(
                    row.iter()
                        .map(|weight| rounded(weight / scale).cast_signed()),
                );
                scales.push(scale);
            }
            bias.extend(file.tensor(&format!("{name}.bias"), &[outputs])?);
        }
        let weights = gemm
            .prepack_b(NdTensorView::from_data([scales.len(), inputs], &bytes[..]).transposed());
        Ok(Self {
            inputs,
            weights,
            scales,
            bias,
        })
    }

    pub(super) fn apply(&self, rows: &[f32]) -> Result<Vec<f32>> {
        let count = rows.len() / self.inputs;
        let (mut bytes, mut steps, mut zeros) = (
            vec![0; rows.len()],
            Vec::with_capacity(count),
            Vec::with_capacity(count),
        );
        for (row, bytes) in rows.chunks(self.inputs).zip(bytes.chunks_mut(self.inputs)) {
            let (low, high) = MinMax::new(row).dispatch();
            let step = (high.max(0.0) - low.min(0.0)).max(f32::MIN_POSITIVE) / 254.0;
            let zero = (-low.min(0.0) / step).ceil();
            quantize(row, step.recip(), zero, bytes);
            steps.push(step);
            zeros.push(zero as u8);
        }
        let mut sums = vec![0; count * self.scales.len()];
        let input = GemmInputA::Unpacked(NdTensorView::from_data([count, self.inputs], &bytes[..]));
        let options = GemmOptions {
            a_quant: Some(QuantParams { zero_point: &zeros }),
            ..GemmOptions::default()
        };
        Gemm::new()
            .gemm(&mut sums, input, GemmInputB::Packed(&self.weights), options)
            .map_err(|cause| unusable(cause.to_string()))?;
        Ok(restore(&sums, &steps, &self.scales, &self.bias))
    }
}

/// The low byte of the nearest integer. Adding this constant leaves that in a float's last bits, which
/// vectorizes where a cast does not.
#[inline(always)]
fn rounded(number: f32) -> u8 {
    (number + 12_582_912.0).to_bits() as u8
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2+fma"))]
fn quantize(row: &[f32], factor: f32, zero: f32, bytes: &mut [u8]) {
    for (byte, number) in bytes.iter_mut().zip(row) {
        *byte = rounded(number * factor + zero);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2+fma"))]
fn restore(sums: &[i32], steps: &[f32], scales: &[f32], bias: &[f32]) -> Vec<f32> {
    let mut rows = vec![0.0; sums.len()];
    for ((row, sums), step) in rows
        .chunks_mut(scales.len())
        .zip(sums.chunks(scales.len()))
        .zip(steps)
    {
        for (((number, &sum), scale), bias) in row.iter_mut().zip(sums).zip(scales).zip(bias) {
            *number = sum as f32 * step * scale + bias;
        }
    }
    rows
}

impl LayerNorm {
    pub(super) fn load(file: &Weights, name: &str, width: usize, epsilon: f32) -> Result<Self> {
        let part = |part: &str| file.tensor(&format!("{name}.LayerNorm.{part}"), &[width]);
        Ok(Self {
            scales: part("weight")?,
            bias: part("bias")?,
            epsilon,
        })
    }

    /// Adds `more` to `rows`, and normalizes each.
    pub(super) fn add(&self, rows: &mut [f32], more: &[f32]) {
        rows.iter_mut()
            .zip(more)
            .for_each(|(number, more)| *number += more);
        for row in rows.chunks_mut(self.scales.len()) {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let (scale, element_scale, element_bias) = (
                (variance + self.epsilon).sqrt().recip(),
                Some(&self.scales[..]),
                Some(&self.bias[..]),
            );
            Normalize::new_mut(
                row,
                NormalizeOptions {
                    pre_scale_bias: mean,
                    scale,
                    element_scale,
                    bias: 0.0,
                    element_bias,
                },
            )
            .dispatch();
        }
    }
}

/// Attention within one sentence. Each row of `projected` is a token's queries, keys and values.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2+fma"))]
pub(super) fn attend(projected: &[f32], width: usize, heads: usize, attended: &mut [f32]) {
    const LANES: usize = 16;
    let (size, tokens) = (width / heads, projected.len() / (3 * width));
    let (padded, scale) = (tokens.next_multiple_of(LANES), (size as f32).sqrt().recip());
    let (mut keys, mut scores) = (vec![0.0; size * padded], vec![0.0; padded]);
    for start in (0..width).step_by(size) {
        for (token, row) in projected.chunks(3 * width).enumerate() {
            for (component, key) in row[width + start..][..size].iter().enumerate() {
                keys[component * padded + token] = key * scale;
            }
        }
        for (row, attended) in projected.chunks(3 * width).zip(attended.chunks_mut(width)) {
            weighted_rows::<LANES>(&row[start..][..size], &keys, padded, &mut scores);
            Softmax::new_mut(&mut scores[..tokens]).dispatch();
            weighted_rows::<LANES>(
                &scores[..tokens],
                &projected[2 * width + start..],
                3 * width,
                &mut attended[start..][..size],
            );
        }
    }
}

/// The sum of the starts of some rows, each times its weight. `sum` is a whole number of lanes long.
#[inline(always)]
fn weighted_rows<const LANES: usize>(
    weights: &[f32],
    rows: &[f32],
    stride: usize,
    sum: &mut [f32],
) {
    for (block, sum) in sum.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        let mut lanes = [0.0; LANES];
        for (row, weight) in weights.iter().enumerate() {
            let numbers = &rows[row * stride + block * LANES..][..LANES];
            // A closure would be compiled without the processor's features.
            for lane in 0..LANES {
                lanes[lane] += weight * numbers[lane];
            }
        }
        *sum = lanes;
    }
}
