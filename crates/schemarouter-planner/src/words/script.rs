//! Chinese, Japanese and Korean, whose words are not found by spaces alone.
//!
//! No dictionary is needed: both sides are cut into the same overlapping pairs of characters, after
//! the grammar between the words is taken out.

/// Longest first, so that `에서` is not read as ending in `서`.
const KOREAN_PARTICLES: &[&str] = &[
    "해주세요",
    "합니다",
    "됩니다",
    "입니다",
    "에서는",
    "으로는",
    "주세요",
    "해줘",
    "에서",
    "에게",
    "으로",
    "까지",
    "부터",
    "하고",
    "이랑",
    "보다",
    "처럼",
    "한다",
    "하기",
    "하는",
    "은",
    "는",
    "이",
    "가",
    "을",
    "를",
    "의",
    "에",
    "로",
    "와",
    "과",
    "도",
    "만",
    "줘",
];
const KOREAN_FILLERS: &[&str] = &[
    "알려", "보여", "찾아", "좀", "관한", "대한", "어때", "뭐야", "및",
];
const CHINESE_PARTICLES: &str = "的了吗呢吧我你请帮把是和与及或在给";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Script {
    Han,
    Hiragana,
    Katakana,
    Hangul,
    Other,
}

fn script(character: char) -> Script {
    match character {
        '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' | '々' => {
            Script::Han
        }
        '\u{3041}'..='\u{309f}' => Script::Hiragana,
        '\u{30a1}'..='\u{30fa}' | 'ー' => Script::Katakana,
        '\u{ac00}'..='\u{d7a3}' => Script::Hangul,
        _ => Script::Other,
    }
}

pub(crate) fn is_unspaced(character: char) -> bool {
    script(character) != Script::Other
}

/// The text in runs of one script, each with whether it is one of this module's.
pub(super) fn runs(text: &str) -> impl Iterator<Item = (bool, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let first = script(rest.chars().next()?);
        let (run, after) = rest.split_at(
            rest.find(|next| script(next) != first)
                .unwrap_or(rest.len()),
        );
        rest = after;
        Some((first != Script::Other, run))
    })
}

pub(super) fn each_unit(run: &str, emit: &mut impl FnMut(&str)) {
    match run.chars().next().map(script) {
        Some(Script::Han) => run
            .split(|character| CHINESE_PARTICLES.contains(character))
            .for_each(|part| pairs(part, emit)),
        Some(Script::Katakana) => pairs(run.trim_end_matches('ー'), emit),
        Some(Script::Hangul) if !KOREAN_PARTICLES.contains(&run) => {
            // One syllable before a particle of one is as likely a word of two, such as `평가`.
            let strip = |particle: &&str| {
                run.strip_suffix(*particle).filter(|word| {
                    word.chars().count() > 1 || "을를은는".contains(*particle) || particle.len() > 3
                })
            };
            let word = KOREAN_PARTICLES.iter().find_map(strip).unwrap_or(run);
            let word = word
                .strip_suffix('들')
                .filter(|word| word.chars().count() > 1)
                .unwrap_or(word);
            if !KOREAN_FILLERS.contains(&word) {
                pairs(word, emit);
            }
        }
        // Hiragana writes particles and endings.
        _ => {}
    }
}

fn pairs(word: &str, emit: &mut impl FnMut(&str)) {
    let edges: Vec<usize> = word
        .char_indices()
        .map(|(at, _)| at)
        .chain([word.len()])
        .collect();
    match edges.len() {
        1 => {}
        2 => emit(word),
        _ => edges
            .windows(3)
            .filter_map(|edges| word.get(edges[0]..edges[2]))
            .for_each(emit),
    }
}
