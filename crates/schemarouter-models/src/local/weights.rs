//! Reading tensors from a safetensors file, each when it is asked for. Most of a model is its table of
//! words, of which a sentence needs a few rows.

use std::{
    io::{Read, Seek, SeekFrom},
    ops::Range,
    path::Path,
};

use fs_err::File;
use parking_lot::Mutex;
use safetensors::{Dtype, tensor::Metadata};
use schemarouter_core::Result;

use crate::service::unusable;

const MAX_HEADER_BYTES: u64 = 16 << 20;

pub(super) struct Weights {
    file: Mutex<File>,
    start: u64,
    tensors: Metadata,
}

impl Weights {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let read = || -> Result<Self, Box<dyn std::error::Error>> {
            let (mut file, mut length) = (File::open(path)?, [0; 8]);
            file.read_exact(&mut length)?;
            let length = u64::from_le_bytes(length).min(MAX_HEADER_BYTES);
            let mut header = vec![0; length as usize];
            file.read_exact(&mut header)?;
            let (tensors, start): (Metadata, _) = (serde_json::from_slice(&header)?, 8 + length);
            if file.metadata()?.len() != start + tensors.data_len() as u64 {
                return Err("it is not as long as its header says".into());
            }
            Ok(Self {
                file: Mutex::new(file),
                start,
                tensors,
            })
        };
        read().map_err(|cause| {
            unusable(format!(
                "`{}` is not a whole safetensors file: {cause}",
                path.display()
            ))
        })
    }

    /// A tensor of this shape.
    pub(super) fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        self.rows(name, shape, 0..shape[0])
    }

    /// Some rows of a tensor of this shape.
    pub(super) fn rows(&self, name: &str, shape: &[usize], rows: Range<usize>) -> Result<Vec<f32>> {
        let info = self
            .tensors
            .info(name)
            .or_else(|| self.tensors.info(&format!("bert.{name}")));
        let info = info
            .filter(|info| info.shape == shape && info.dtype == Dtype::F32 && rows.end <= shape[0]);
        let info = info.ok_or_else(|| {
            unusable(format!(
                "the weights have no 32-bit tensor `{name}` of the shape {shape:?}"
            ))
        })?;
        let row_bytes = shape[1..].iter().product::<usize>() * size_of::<f32>();
        let (mut bytes, mut file) = (vec![0; rows.len() * row_bytes], self.file.lock());
        let offset = self.start + (info.data_offsets.0 + rows.start * row_bytes) as u64;
        file.seek(SeekFrom::Start(offset))
            .and_then(|_| file.read_exact(&mut bytes))
            .map_err(|cause| unusable(cause.to_string()))?;
        drop(file);
        Ok(bytes
            .as_chunks()
            .0
            .iter()
            .map(|&number| f32::from_le_bytes(number))
            .collect())
    }
}
