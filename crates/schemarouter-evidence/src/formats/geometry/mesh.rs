//! OBJ and STL files. Faces keep the order and the corners that the file gave them.

use std::io::Cursor;

use schemarouter_core::{Result, excerpt};
use serde::Serialize;

use super::{Element, Elements};
use crate::{
    Source,
    formats::{Prepared, invalid, text::decode},
};

/// A binary STL file has 80 bytes of any text, a count, and then this many bytes a triangle.
const STL_HEADER_BYTES: usize = 84;
const STL_TRIANGLE_BYTES: usize = 50;

pub(crate) fn of_mesh<'a>(source: &Source) -> Result<Prepared<'a>> {
    let mut elements = Elements::default();
    // No count of triangles that fits a snapshot is without a zero byte. UTF-16 starts with a mark.
    let count = source.bytes.get(STL_HEADER_BYTES - 4..STL_HEADER_BYTES);
    let is_binary = encoding_rs::Encoding::for_bom(&source.bytes).is_none();
    match count.filter(|count| is_binary && count.contains(&0)) {
        Some(count) => read_binary_stl(source, count, &mut elements)?,
        None => {
            let text = decode(source)?.replace('\r', "\n");
            match text.trim_start().starts_with("solid") {
                true => read_text_stl(&text, &source.name, &mut elements)?,
                false => read_obj(&text, &mut elements)?,
            }
        }
    }
    elements.finish("faces, as an OBJ or STL file would")
}

fn read_binary_stl(source: &Source, count: &[u8], elements: &mut Elements) -> Result<()> {
    let triangles = u32::from_le_bytes(count.try_into().unwrap_or_default()) as usize;
    let length = STL_HEADER_BYTES.saturating_add(triangles.saturating_mul(STL_TRIANGLE_BYTES));
    if source.bytes.len() != length {
        return Err(invalid(format!(
            "it is no whole binary STL file: {triangles} triangles take {length} bytes, and it \
             has {}",
            source.bytes.len()
        )));
    }
    // Many programs start a binary file with `solid` too, which `stl_io` would take for text.
    let mut bytes = source.bytes.clone();
    bytes[0] = 0;
    read_solid(&bytes, &source.name, elements)
}

/// `stl_io` stops after the first solid, and a file may have several.
fn read_text_stl(text: &str, file: &str, elements: &mut Elements) -> Result<()> {
    let (mut name, mut solid) = (None, String::new());
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        match (name, line.strip_prefix("solid")) {
            (None, Some(own)) => (name, solid) = (Some(own.trim()), "solid \n".to_owned()),
            (None, None) => {
                return Err(invalid(format!(
                    "`{}` is outside any solid",
                    excerpt(line, 60)
                )));
            }
            (Some(own), _) if line.starts_with("endsolid") => {
                solid.push_str("endsolid\n");
                read_solid(
                    solid.as_bytes(),
                    if own.is_empty() { file } else { own },
                    elements,
                )?;
                name = None;
            }
            _ => solid.extend([line, "\n"]),
        }
    }
    name.map_or(Ok(()), |_| {
        Err(invalid("it is cut short: `endsolid` is missing"))
    })
}

fn read_solid(bytes: &[u8], name: &str, elements: &mut Elements) -> Result<()> {
    let broken = |cause: std::io::Error| {
        invalid(format!(
            "it is not valid STL: {}",
            excerpt(&cause.to_string(), 200)
        ))
    };
    let (object, mut bytes) = (elements.begin(name, None)?, Cursor::new(bytes));
    for (face, triangle) in stl_io::create_stl_reader(&mut bytes)
        .map_err(broken)?
        .enumerate()
    {
        let vertices = triangle.map_err(broken)?.vertices.map(|vertex| vertex.0);
        add_face(elements, object, face, &vertices)?;
    }
    Ok(())
}

fn read_obj(text: &str, elements: &mut Elements) -> Result<()> {
    let options = tobj::LoadOptions {
        ignore_points: true,
        ignore_lines: true,
        ..tobj::LoadOptions::default()
    };
    // No other file is ever opened, so materials are left out.
    let (models, _) =
        tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default()))
            .map_err(|cause| invalid(format!("it is not valid OBJ: {cause}")))?;
    for tobj::Model { mesh, name } in models.iter().filter(|model| !model.mesh.indices.is_empty()) {
        let (object, positions) = (
            elements.begin(name, None)?,
            mesh.positions.as_chunks::<3>().0,
        );
        let mut corners = mesh
            .indices
            .iter()
            .filter_map(|&index| positions.get(index as usize).copied());
        for face in 0.. {
            let arity = mesh
                .face_arities
                .get(face)
                .map_or(3, |&arity| arity as usize);
            let vertices: Vec<[f64; 3]> = corners.by_ref().take(arity).collect();
            match vertices.len() {
                0 if arity == 0 => {
                    return Err(invalid(format!(
                        "face {face} of object {object} has no corners"
                    )));
                }
                0 => break,
                _ => add_face(elements, object, face, &vertices)?,
            }
        }
    }
    Ok(())
}

fn add_face<N: Serialize + Copy + Into<f64>>(
    elements: &mut Elements,
    object: usize,
    face: usize,
    vertices: &[[N; 3]],
) -> Result<()> {
    if !vertices
        .as_flattened()
        .iter()
        .all(|&value| value.into().is_finite())
    {
        return Err(invalid(format!(
            "face {face} of object {object} has a corner that is not a finite number"
        )));
    }
    elements.push(&Element::Face {
        object,
        face,
        vertices,
    })
}
