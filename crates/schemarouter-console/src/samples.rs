//! One made-up example of each kind of snapshot. Their names and their provenance both say so.

use std::f64::consts::TAU;

use schemarouter::{
    Error, ErrorCode, Result,
    evidence::{Kind, Reading, Source},
};

pub(crate) fn all() -> Result<Vec<(Source, Kind)>> {
    let with_units = Reading {
        units_row: true,
        ..Reading::default()
    };
    let crystal = include_str!("../samples/crystal.json");
    let image = ripples().map_err(|cause| Error::new(ErrorCode::Io, cause.to_string()))?;
    Ok(vec![
        (
            Source::synthetic("synthetic furnace.log", log()),
            Kind::Text,
        ),
        (
            Source::synthetic("synthetic crystal.json", crystal),
            Kind::Json,
        ),
        (
            Source::synthetic("synthetic furnace.csv", readings()).read_as(with_units),
            Kind::Table,
        ),
        (Source::synthetic("synthetic ring.obj", ring()), Kind::Mesh),
        (
            Source::synthetic("synthetic perovskite", crystal),
            Kind::Structure,
        ),
        (
            Source::synthetic("synthetic ripples.png", image),
            Kind::Image,
        ),
    ])
}

/// With CRLF, which a browser's text box does not keep.
fn log() -> String {
    include_str!("../samples/furnace.txt")
        .lines()
        .flat_map(|line| [line, "\r\n"])
        .collect()
}

/// A furnace that heats, holds and cools, with a dip where the log says that the door was opened.
fn readings() -> String {
    let row = |minute: u32| {
        let time = f64::from(minute);
        let (phase, planned) = match minute {
            ..60 => ("ramp", 22.0 + time * 10.5),
            60..170 => ("hold", 652.0),
            _ => ("cool", 22.0 + 630.0 * ((170.0 - time) / 40.0).exp()),
        };
        let dip = 140.0 * (-((time - 116.0) / 5.0).powi(2)).exp();
        let temperature = planned - dip + 3.0 * (time * 0.9).sin();
        let pressure = 101.3 + temperature / 400.0 + 0.08 * (time * 0.37).cos();
        format!("{minute},{temperature:.1},{pressure:.2},{phase}\n")
    };
    let header = "time,temperature,pressure,phase\nmin,°C,kPa,\n".to_owned();
    [header].into_iter().chain((0..240).map(row)).collect()
}

/// A torus of flat quadrilaterals.
fn ring() -> String {
    const AROUND: u32 = 28;
    const ACROSS: u32 = 12;
    let grid = || (0..AROUND).flat_map(|around| (0..ACROSS).map(move |across| (around, across)));
    let vertex = |(around, across)| {
        let (sine, cosine) = (TAU * f64::from(around) / f64::from(AROUND)).sin_cos();
        let (height, outward) = (TAU * f64::from(across) / f64::from(ACROSS)).sin_cos();
        let radius = 20.0 + 8.0 * outward;
        format!(
            "v {:.4} {:.4} {:.4}\n",
            radius * cosine,
            radius * sine,
            8.0 * height
        )
    };
    let face = |(around, across): (u32, u32)| {
        let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)]
            .map(|(on, over)| (around + on) % AROUND * ACROSS + (across + over) % ACROSS + 1);
        format!("f {a} {b} {c} {d}\n")
    };
    let header = "# A synthetic example.\no ring\n".to_owned();
    [header]
        .into_iter()
        .chain(grid().map(vertex))
        .chain(grid().map(face))
        .collect()
}

/// Two sets of waves that cross.
fn ripples() -> Result<Vec<u8>, png::EncodingError> {
    const WIDTH: u32 = 120;
    const HEIGHT: u32 = 80;
    let pixel = |place: u32| {
        let (x, y) = (f64::from(place % WIDTH), f64::from(place / WIDTH));
        let wave = |from: f64| ((x - from).hypot(y - 40.0) / 2.2).cos();
        let level = (wave(44.0) + wave(76.0) + 2.0) / 4.0;
        [
            20.0 + 230.0 * level.powi(3),
            30.0 + 200.0 * level,
            90.0 + 90.0 * level,
        ]
        .map(|value| value as u8)
    };
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, WIDTH, HEIGHT);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&(0..WIDTH * HEIGHT).flat_map(pixel).collect::<Vec<_>>())?;
    writer.finish().map(|()| bytes)
}
