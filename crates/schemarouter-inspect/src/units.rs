//! Amounts as people read them, the same in a terminal and on a page.

/// A time, such as `840 µs`, `12.5 ms` or `3.20 s`.
pub fn duration(microseconds: u64) -> String {
    scaled(microseconds, &["µs", "ms", "s"])
}

/// A size, such as `512 B` or `1.25 MB`.
pub fn size(bytes: u64) -> String {
    scaled(bytes, &["B", "kB", "MB", "GB", "TB"])
}

fn scaled(amount: u64, units: &[&str]) -> String {
    let step = (amount.checked_ilog(1000).unwrap_or(0) as usize).min(units.len() - 1);
    let value = amount as f64 / 1000_f64.powi(step as i32);
    let decimals = if step == 0 {
        0
    } else {
        usize::from(value < 100.0) + usize::from(value < 10.0)
    };
    format!("{value:.decimals$} {}", units[step])
}
