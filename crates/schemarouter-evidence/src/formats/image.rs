//! PNG images.

use std::io::Cursor;

use png::{BitDepth, Decoder, OutputInfo, Transformations};
use schemarouter_core::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};

use super::{Prepared, Shape, invalid};
use crate::content::{CHUNK_BYTES, Cuts};

const MAX_PIXELS: u64 = 100_000_000;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Size {
    pub(crate) width: u32,
    pub(crate) height: u32,
}

/// A decoded image. Palettes are resolved, and 16-bit samples keep their depth.
pub(crate) struct Pixels {
    layout: OutputInfo,
    samples: Vec<u8>,
}

pub(super) fn prepare(bytes: &[u8]) -> Result<Prepared<'_>> {
    let OutputInfo { width, height, .. } = Pixels::decode(bytes)?.layout;
    let mut cuts = Cuts::default();
    for chunk in bytes.chunks(CHUNK_BYTES) {
        cuts.add(cuts.items, chunk.len());
    }
    Ok(Prepared {
        content: bytes.into(),
        cuts,
        shape: Shape::Image(Size { width, height }),
        notes: Vec::new(),
    })
}

impl Pixels {
    pub(crate) fn decode(bytes: &[u8]) -> Result<Self> {
        let broken = |cause| invalid(format!("it is not a whole PNG image: {cause}"));
        let mut decoder = Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(Transformations::EXPAND);
        let mut reader = decoder.read_info().map_err(broken)?;
        let (width, height) = reader.info().size();
        let size = reader
            .output_buffer_size()
            .filter(|_| u64::from(width) * u64::from(height) <= MAX_PIXELS)
            .ok_or_else(|| {
                let message = format!("it has more than {MAX_PIXELS} pixels");
                Error::new(ErrorCode::LimitExceeded, message)
            })?;
        let mut samples = vec![0; size];
        let layout = reader.next_frame(&mut samples).map_err(broken)?;
        Ok(Self { layout, samples })
    }

    /// The largest value of a sample.
    pub(crate) fn full_scale(&self) -> u16 {
        match self.layout.bit_depth {
            BitDepth::Sixteen => u16::MAX,
            _ => u8::MAX.into(),
        }
    }

    pub(crate) fn rgba(&self, [x, y]: [u32; 2]) -> Option<[u16; 4]> {
        let full = self.full_scale();
        let sample_bytes = if full == u16::MAX { 2 } else { 1 };
        let pixel_bytes = sample_bytes * self.layout.color_type.samples();
        let row = self.samples.chunks(self.layout.line_size).nth(y as usize)?;
        let pixel = row.chunks(pixel_bytes).nth(x as usize)?;
        let big_endian = |bytes: &[u8]| {
            bytes
                .iter()
                .fold(0, |high, &low| high << 8 | u16::from(low))
        };
        let samples: Vec<u16> = pixel.chunks(sample_bytes).map(big_endian).collect();
        match samples[..] {
            [grey] => Some([grey, grey, grey, full]),
            [grey, alpha] => Some([grey, grey, grey, alpha]),
            [red, green, blue] => Some([red, green, blue, full]),
            _ => samples.try_into().ok(),
        }
    }
}
