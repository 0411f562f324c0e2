//! Telling a value from a word by how it is written.

use std::net::IpAddr;

use schemarouter_core::identifier_words;

/// How a value is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Quoted,
    Url,
    Email,
    Uuid,
    /// A date, with or without a time.
    Date,
    Time,
    Phone,
    /// An IP address or a network.
    Address,
    /// A path, or a file's name.
    File,
    Integer,
    Decimal,
    /// Two names around a slash: `acme/app`.
    Pair,
    /// Letters with digits, or in no word's case: `cus_9Xa2`.
    Code,
    /// Words joined into one name: `old-site`, `backend_net`, `example.com`, `@ada`.
    Slug,
    /// Capitalized words.
    Name,
    /// A word that no dictionary has: `octocat`.
    Unknown,
}

impl Form {
    /// Whether it is surely a value. The others may as well be words about the endpoint.
    pub(crate) fn is_certain(self) -> bool {
        !matches!(self, Self::Slug | Self::Name | Self::Unknown)
    }

    /// Whether the words inside it may say something about the endpoint.
    pub(crate) fn has_words(self) -> bool {
        !self.is_certain() || matches!(self, Self::Quoted | Self::File)
    }

    /// The word by which descriptions name such a value.
    pub(crate) fn usual_noun(self) -> Option<&'static str> {
        match self {
            Self::Url => Some("url"),
            Self::Email => Some("email"),
            Self::Phone => Some("phone"),
            Self::Address => Some("ip"),
            Self::File => Some("file"),
            _ => None,
        }
    }
}

/// The form of a run of characters without spaces; none for a plain word.
pub(super) fn form(text: &str) -> Option<Form> {
    if text.chars().all(char::is_alphabetic) {
        return is_scrambled(text).then_some(Form::Code);
    }
    let has_digit = text.contains(|character: char| character.is_ascii_digit());
    let digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let is_grouped = |part: &str| {
        part.split(',').enumerate().all(|(place, group)| {
            digits(group) && (group.len() == 3 || (place == 0 && group.len() < 3))
        })
    };
    let is_whole = |part: &str| digits(part) || is_grouped(part);
    Some(match text {
        _ if is_whole(unsigned) => Form::Integer,
        _ if unsigned
            .split_once('.')
            .is_some_and(|(whole, fraction)| is_whole(whole) && digits(fraction)) =>
        {
            Form::Decimal
        }
        _ if text.contains("://") || text.starts_with("www.") => Form::Url,
        _ if text
            .split_once('@')
            .is_some_and(|(user, host)| !user.is_empty() && host.contains('.')) =>
        {
            Form::Email
        }
        _ if text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
            && text
                .bytes()
                .all(|byte| byte == b'-' || byte.is_ascii_hexdigit()) =>
        {
            Form::Uuid
        }
        _ if is_date(text) => Form::Date,
        _ if is_time(text) => Form::Time,
        _ if text
            .split('/')
            .next()
            .is_some_and(|address| address.parse::<IpAddr>().is_ok()) =>
        {
            Form::Address
        }
        _ if text
            .strip_prefix('+')
            .is_some_and(|number| number.len() >= 7 && number.split('-').all(digits)) =>
        {
            Form::Phone
        }
        _ if text.starts_with(['/', '~', '.']) || text.contains('\\') || has_extension(text) => {
            Form::File
        }
        _ if text.split('/').count() == 2 && !text.contains(':') && !text.ends_with('/') => {
            Form::Pair
        }
        _ if has_digit || text.contains('/') || is_scrambled(text) => Form::Code,
        _ => Form::Slug,
    })
}

/// Whether case changes more often than in any joined words.
fn is_scrambled(text: &str) -> bool {
    let parts = || text.split(|character: char| !character.is_alphabetic());
    parts().any(|part| {
        let words = identifier_words(part).count();
        part.is_ascii() && words >= 3 && part.len() <= 3 * words
    })
}

fn is_date(text: &str) -> bool {
    let day = text.split(['T', 't']).next().unwrap_or_default();
    let lengths: Option<Vec<usize>> = day
        .split(['-', '/', '.'])
        .map(|part| {
            part.bytes()
                .all(|byte| byte.is_ascii_digit())
                .then_some(part.len())
        })
        .collect();
    match lengths.as_deref() {
        Some([4, 1 | 2, 1 | 2] | [1 | 2, 1 | 2, 4]) => true,
        Some([4, 2]) => day.contains('-'),
        _ => false,
    }
}

fn is_time(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    let clock = lower.trim_end_matches("am").trim_end_matches("pm");
    let is_clock = clock.split(':').all(|part| {
        (1..=2).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit())
    });
    is_clock && (clock.contains(':') || clock.len() < lower.len())
}

fn has_extension(text: &str) -> bool {
    let known = [
        "csv", "doc", "docx", "gif", "gz", "html", "jpeg", "jpg", "js", "json", "log", "md", "mp3",
        "mp4", "pdf", "png", "pptx", "py", "rs", "svg", "toml", "ts", "txt", "wav", "xls", "xlsx",
        "xml", "yaml", "yml", "zip",
    ];
    text.rsplit_once('.').is_some_and(|(_, extension)| {
        known
            .iter()
            .any(|known| known.eq_ignore_ascii_case(extension))
    })
}

/// The letters that lead an identifier and tell its kind: `cus` of `cus_9Xa2`, `AC` of `AC1f07…`.
pub(crate) fn identifier_prefix(text: &str) -> &str {
    let run = |is_part: fn(&u8) -> bool| {
        text.get(..text.bytes().take_while(is_part).count())
            .unwrap_or_default()
    };
    let letters = run(u8::is_ascii_alphabetic);
    let is_marked_off = matches!(text.as_bytes().get(letters.len()), Some(b'_' | b'-' | b':'));
    let prefix = if is_marked_off {
        letters
    } else {
        run(u8::is_ascii_uppercase)
    };
    if prefix.len() < text.len() {
        prefix
    } else {
        ""
    }
}
