//! What views read: a blob in chunks that end between characters, rows or faces. Each chunk has its
//! own digest, so a page costs its own size and is checked all the same.

use std::ops::Range;

use schemarouter_core::{Error, ErrorCode, Fingerprint, Result};
use serde::{Deserialize, Serialize};

use crate::{
    disk::{Blobs, digest},
    formats::{Shape, text::line_breaks},
};

/// A chunk ends at the first boundary after this many bytes.
pub(crate) const CHUNK_BYTES: usize = 64 << 10;

/// Where the chunks of some content start: the byte, and the number of the first item there.
#[derive(Debug, Default)]
pub(crate) struct Cuts {
    starts: Vec<(usize, usize)>,
    pub(crate) items: usize,
}

/// The stored map of one revision's content.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Index {
    pub(crate) blob: Fingerprint,
    pub(crate) shape: Shape,
    /// How many characters, rows, elements or bytes there are.
    pub(crate) items: usize,
    chunks: Vec<Chunk>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Chunk {
    pub(crate) start: usize,
    end: usize,
    /// The number of its first item.
    pub(crate) first: usize,
    /// The line on which it starts.
    pub(crate) line: usize,
    digest: Fingerprint,
}

#[derive(Debug)]
pub(crate) struct Content<'a> {
    pub(crate) store: Store<'a>,
    pub(crate) index: Index,
}

#[derive(Debug)]
pub(crate) enum Store<'a> {
    Disk(&'a Blobs),
    Memory(&'a [u8]),
}

impl Cuts {
    /// Counts `items` more, which start at `byte`.
    pub(crate) fn add(&mut self, byte: usize, items: usize) {
        let is_due = |&(start, _): &(usize, usize)| byte - start >= CHUNK_BYTES;
        if self.starts.last().is_none_or(is_due) {
            self.starts.push((byte, self.items));
        }
        self.items += items;
    }
}

impl Index {
    /// The index of `bytes`, in which the cuts are counted from `origin`.
    pub(crate) fn new(
        blob: Fingerprint,
        bytes: &[u8],
        origin: usize,
        cuts: &Cuts,
        shape: Shape,
    ) -> Self {
        let starts = cuts.starts.iter().map(|(start, _)| origin + start);
        let ends = starts.skip(1).chain([bytes.len()]);
        let (mut line, mut counted) = (1, 0);
        let chunk = |(&(start, first), end): (&(usize, usize), usize)| {
            let start = origin + start;
            line += line_breaks(&bytes[counted..], start - counted);
            counted = start;
            Chunk {
                start,
                end,
                first,
                line,
                digest: digest(&bytes[start..end]),
            }
        };
        Self {
            blob,
            shape,
            items: cuts.items,
            chunks: cuts.starts.iter().zip(ends).map(chunk).collect(),
        }
    }
}

impl Content<'_> {
    /// The chunk that holds `item`, and those after it. Each is read when it is reached.
    pub(crate) fn chunks(&self, item: usize) -> impl Iterator<Item = Result<(&Chunk, Vec<u8>)>> {
        let Index { blob, chunks, .. } = &self.index;
        let holder = chunks.partition_point(|chunk| chunk.first <= item);
        chunks[holder.saturating_sub(1)..].iter().map(|chunk| {
            let part = chunk.start..chunk.end;
            let bytes = match self.store {
                Store::Disk(blobs) => blobs.read_part(*blob, part, chunk.digest)?,
                Store::Memory(bytes) => bytes[part].to_vec(),
            };
            Ok((chunk, bytes))
        })
    }

    /// As [`Self::chunks`], for content that is text.
    pub(crate) fn texts(&self, item: usize) -> impl Iterator<Item = Result<(&Chunk, String)>> {
        self.chunks(item).map(|read| {
            let (chunk, bytes) = read?;
            let text = String::from_utf8(bytes)
                .map_err(|_| Error::new(ErrorCode::Store, "a snapshot's content is not text"))?;
            Ok((chunk, text))
        })
    }

    /// Some items of content that has one a line.
    pub(crate) fn lines(&self, wanted: Range<usize>) -> impl Iterator<Item = Result<String>> {
        let lines = self.texts(wanted.start).flat_map(move |read| match read {
            Ok((chunk, text)) => {
                let rest = text.lines().skip(wanted.start.saturating_sub(chunk.first));
                rest.map(|line| Ok(line.to_owned())).collect()
            }
            Err(error) => vec![Err(error)],
        });
        lines.take(wanted.len())
    }

    pub(crate) fn whole(&self) -> Result<Vec<u8>> {
        match self.store {
            Store::Disk(blobs) => blobs.read(self.index.blob),
            Store::Memory(bytes) => Ok(bytes.to_vec()),
        }
    }

    pub(crate) fn whole_text(&self) -> Result<String> {
        self.texts(0).map(|read| Ok(read?.1)).collect()
    }
}
