//! Timings. Each is a median, and peers are timed in the same run.

mod calls;
mod commands;
mod evidence;
mod gateway;
mod growth;
mod http_client;
mod inspection;
mod load;
mod models;
mod planning;
mod product;
mod python;
mod scale;
mod shop;

use std::{
    path::Path,
    process::Command,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use tokio::runtime::{Builder, Runtime};

use crate::{Bench, BenchPart, sets::Set, shell};

/// Work that is repeated goes on for this long, and at least this often.
const REPEATED_FOR: (Duration, usize) = (Duration::from_secs(1), 21);

pub(crate) fn run(options: &Bench) -> Result<()> {
    shell::run(&mut shell::cargo("build --release"))?;
    let corpus = &options.corpus;
    let is_wanted = |part: &&BenchPart| options.only.is_empty() || options.only.contains(part);
    for part in BenchPart::value_variants().iter().filter(is_wanted) {
        match part {
            BenchPart::Commands => commands::run(corpus)?,
            BenchPart::Growth => growth::run()?,
            BenchPart::Gateway => gateway::run(corpus)?,
            BenchPart::Calls => calls::run()?,
            BenchPart::Inspection => inspection::run(corpus)?,
            BenchPart::Models => models::run(corpus)?,
            BenchPart::Scale => scale::run(corpus)?,
            BenchPart::Load => load::run()?,
            BenchPart::Python => python::run(corpus)?,
            BenchPart::Evidence => evidence::run()?,
            BenchPart::Sets => {
                for folder in &options.sets {
                    planning::run(&Set::read(folder, corpus)?)?;
                }
            }
        }
    }
    Ok(())
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(Duration, T)> {
    let started = Instant::now();
    let value = work()?;
    Ok((started.elapsed(), value))
}

/// The time in milliseconds that `percent` of `times` stay under.
fn percentile(mut times: Vec<Duration>, percent: usize) -> f64 {
    times.sort_unstable();
    let found = times.get(times.len() * percent / 100).or(times.last());
    found.map_or(f64::NAN, |time| time.as_secs_f64() * 1e3)
}

fn median(times: Vec<Duration>) -> f64 {
    percentile(times, 50)
}

fn median_of(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let (started, mut times) = (Instant::now(), Vec::new());
    while started.elapsed() < REPEATED_FOR.0 || times.len() < REPEATED_FOR.1 {
        times.push(timed(&mut work)?.0);
    }
    Ok(median(times))
}

fn runtime() -> Result<Runtime> {
    Ok(Builder::new_current_thread().enable_all().build()?)
}

/// One of the scripts that run a peer, with its input.
fn peer_command(script: &str, input: &Path) -> Result<Command> {
    let python = shell::python_environment("bench", "xtask/bench/requirements.txt")?.join("python");
    let mut command = shell::command(python, &format!("xtask/bench/{script}"));
    command.arg(fs_err::canonicalize(input)?);
    Ok(command)
}

/// The time that such a script prints.
fn peer(script: &str, input: &Path) -> Result<f64> {
    let output = peer_command(script, input)?.output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{script} failed: {complaint}");
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}
