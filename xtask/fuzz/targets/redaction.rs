//! A secret on the first line, and on the others the text around its echo.
#![no_main]

use libfuzzer_sys::fuzz_target;
use schemarouter::Json;
use schemarouter_http::{Redactor, encode};

/// Makes the secret long, and tells whether any of it is left.
const MARK: &str = "Zq7Xw9Kv";

fuzz_target!(|text: &str| {
    let mut lines = text.splitn(3, '\n');
    let [start, before, after] = [(); 3].map(|()| lines.next().unwrap_or_default());
    if text.contains(['Z', 'q']) || start.len() > 12 {
        return;
    }
    let secret = format!("{start}{MARK}");
    let redactor = Redactor::new([&secret]).unwrap();
    let quoted = Json::from(secret.as_str()).to_string();
    let twice = Json::from(quoted.as_str()).to_string();
    for echo in [encode(&secret), secret, quoted, twice] {
        let plain = format!("{before}{echo}{after}");
        for reply in [Json::from(plain.as_str()).to_string(), plain] {
            let clean = redactor.redact(&reply);
            assert!(!clean.contains(MARK), "{reply:?} gave {clean:?}");
            assert!(Json::parse(&reply).is_err() || Json::parse(&clean).is_ok());
        }
    }
});
