//! Meshes and crystal structures, as one list of elements: each object, and then its faces or sites.
//! An element is a line of JSON, so a page or a pick reads no more than its own chunk.

mod mesh;
mod polygon;
mod structure;

use std::ops::Range;

pub(super) use mesh::of_mesh;
pub(crate) use polygon::{Position, lies_on};
use schemarouter_core::{Json, Result};
use serde::Serialize;
pub(super) use structure::of_structures;

use super::{Prepared, Shape, invalid};
use crate::{Snapshot, content::Cuts};

#[derive(Default)]
struct Elements {
    lines: Vec<u8>,
    cuts: Cuts,
    objects: Vec<usize>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Element<'a, N> {
    Object {
        object: usize,
        name: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        lattice: Option<Json>,
    },
    Face {
        object: usize,
        face: usize,
        vertices: &'a [[N; 3]],
    },
    Site {
        object: usize,
        site: usize,
        species: &'a str,
        position: &'a Json,
    },
}

impl Elements {
    /// Starts an object, and gives its number.
    fn begin(&mut self, name: &str, lattice: Option<Json>) -> Result<usize> {
        let (object, name) = (self.objects.len(), &*schemarouter_core::excerpt(name, 256));
        self.objects.push(self.cuts.items);
        self.push::<f64>(&Element::Object {
            object,
            name,
            lattice,
        })?;
        Ok(object)
    }

    fn push<N: Serialize>(&mut self, element: &Element<'_, N>) -> Result<()> {
        self.cuts.add(self.lines.len(), 1);
        serde_json::to_writer(&mut self.lines, element)
            .map_err(|cause| invalid(cause.to_string()))?;
        self.lines.push(b'\n');
        Ok(())
    }

    fn finish<'a>(self, parts: &str) -> Result<Prepared<'a>> {
        if self.cuts.items == self.objects.len() {
            return Err(invalid(format!("it has no {parts}")));
        }
        Ok(Prepared {
            content: self.lines.into(),
            cuts: self.cuts,
            shape: Shape::Objects(self.objects),
            notes: Vec::new(),
        })
    }
}

impl Snapshot<'_> {
    /// The element at which each object starts.
    pub(crate) fn objects(&self) -> Result<&[usize]> {
        match &self.content.index.shape {
            Shape::Objects(starts) => Ok(starts),
            _ => Err(self.is_not("a mesh or a structure")),
        }
    }

    pub(crate) fn elements(&self, wanted: Range<usize>) -> Result<Vec<Json>> {
        self.content
            .lines(wanted)
            .map(|line| Json::parse(&line?))
            .collect()
    }
}
