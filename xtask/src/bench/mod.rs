//! Timings. Each is a median, and peers are timed in the same run.

mod commands;
mod evidence;
mod gateway;
mod inspection;
mod models;
mod planning;
mod python;
mod scale;

use std::{
    path::Path,
    time::{Duration, Instant},
};

use anyhow::Result;

use crate::{Bench, sets::Set, shell};

type Part = fn(&Path) -> Result<()>;

/// Commands are first, while this process is small: a child's peak memory starts at its parent's.
const PARTS: [(&str, Part); 7] = [
    ("commands", commands::run),
    ("gateway", gateway::run),
    ("inspection", inspection::run),
    ("models", models::run),
    ("scale", scale::run),
    ("python", python::run),
    ("evidence", |_| evidence::run()),
];

pub(crate) fn run(options: &Bench) -> Result<()> {
    shell::run(&mut shell::cargo("build --release"))?;

    for (name, part) in PARTS {
        if options.only.is_empty() || options.only.iter().any(|only| only == name) {
            part(&options.corpus)?;
        }
    }
    options
        .sets
        .iter()
        .try_for_each(|folder| planning::run(&Set::read(folder, &options.corpus)?))
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(Duration, T)> {
    let started = Instant::now();
    let value = work()?;
    Ok((started.elapsed(), value))
}

/// The median in milliseconds.
fn median(mut times: Vec<Duration>) -> f64 {
    times.sort_unstable();
    times
        .get(times.len() / 2)
        .map_or(f64::NAN, |time| time.as_secs_f64() * 1e3)
}
