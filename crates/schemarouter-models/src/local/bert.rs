//! The BERT encoder, from text to one vector.

use std::path::Path;

use rayon::prelude::*;
use rten_simd::SimdUnaryOp;
use rten_vecmath::Gelu;
use schemarouter_core::Result;
use serde::{Deserialize, de::DeserializeOwned};
use tokenizers::{EncodeOptions, Override, Tokenizer};

use super::{
    layers::{LayerNorm, Linear, attend},
    weights::Weights,
};
use crate::service::unusable;

pub(super) const CONFIG: &str = "config.json";
pub(super) const TOKENIZER: &str = "tokenizer.json";
pub(super) const WEIGHTS: &str = "model.safetensors";
/// The one file that a model may lack. Its tokens are then averaged.
pub(super) const POOLING: &str = "1_Pooling/config.json";

const MAX_TOKENS: usize = 256;
/// Sentences are computed together, without padding, until they have about this many tokens.
const BATCH_TOKENS: usize = 192;

#[derive(Deserialize)]
struct Config {
    vocab_size: usize,
    hidden_size: usize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    max_position_embeddings: usize,
    type_vocab_size: usize,
    layer_norm_eps: f32,
    hidden_act: String,
    position_embedding_type: Option<String>,
}

#[derive(Deserialize)]
struct Family {
    model_type: String,
}

#[derive(Deserialize)]
struct Pooling {
    #[serde(default)]
    pooling_mode_cls_token: bool,
    pooling_mode: Option<String>,
}

pub(super) struct Bert {
    config: Config,
    tokenizer: Tokenizer,
    file: Weights,
    /// For each position, its embedding plus that of the first segment.
    positions: Vec<f32>,
    norm: LayerNorm,
    layers: Vec<Layer>,
    takes_first_token: bool,
}

struct Layer {
    project: Linear,
    merge: Linear,
    after_attention: LayerNorm,
    widen: Linear,
    narrow: Linear,
    after_all: LayerNorm,
}

/// Refuses the configuration of a model that is not BERT, or not of its usual form.
pub(super) fn check_config(path: &Path) -> Result<()> {
    let refuse = |what: String| {
        Err(unusable(format!(
            "only BERT models such as MiniLM, E5 and BGE run here, and this one {what}"
        ))
        .with_hint("serve it yourself, and name it under [embeddings] in config.toml"))
    };
    let Family { model_type } = read_json(path)?;
    if model_type != "bert" {
        return refuse(format!("is `{model_type}`"));
    }
    let config: Config = read_json(path)?;
    let has_whole_heads = config.hidden_size > 0
        && config
            .hidden_size
            .checked_rem(config.num_attention_heads.saturating_mul(16))
            == Some(0);
    let is_usual = config.hidden_act == "gelu"
        && config
            .position_embedding_type
            .is_none_or(|kind| kind == "absolute");
    match has_whole_heads
        && is_usual
        && config.intermediate_size > 0
        && config.max_position_embeddings > 2
    {
        true => Ok(()),
        false => refuse("has an unusual activation, position or size".to_owned()),
    }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = fs_err::read(path).map_err(|cause| unusable(cause.to_string()))?;
    serde_json::from_slice(&bytes)
        .map_err(|cause| unusable(format!("`{}` is not as expected: {cause}", path.display())))
}

impl Bert {
    pub(super) fn load(folder: &Path) -> Result<Self> {
        check_config(&folder.join(CONFIG))?;
        let (config, file): (Config, _) = (
            read_json(&folder.join(CONFIG))?,
            Weights::open(&folder.join(WEIGHTS))?,
        );
        let (width, epsilon) = (config.hidden_size, config.layer_norm_eps);
        let (tokenizer, layers) = rayon::join(
            || {
                tokenizers::from_file(folder.join(TOKENIZER))
                    .map_err(|cause| unusable(format!("`{TOKENIZER}` cannot be read: {cause}")))
            },
            || {
                (0..config.num_hidden_layers)
                    .into_par_iter()
                    .map(|place| Layer::load(&file, &config, place))
                    .collect::<Result<_>>()
            },
        );
        let longest = config.max_position_embeddings;
        let mut positions = file.rows(
            "embeddings.position_embeddings.weight",
            &[longest, width],
            0..longest.min(MAX_TOKENS),
        )?;
        let segment = file.rows(
            "embeddings.token_type_embeddings.weight",
            &[config.type_vocab_size, width],
            0..1,
        )?;
        positions
            .iter_mut()
            .zip(segment.iter().cycle())
            .for_each(|(number, more)| *number += more);
        let pooling = folder
            .join(POOLING)
            .exists()
            .then(|| read_json::<Pooling>(&folder.join(POOLING)))
            .transpose()?;
        Ok(Self {
            tokenizer: tokenizer?,
            positions,
            norm: LayerNorm::load(&file, "embeddings", width, epsilon)?,
            layers: layers?,
            takes_first_token: pooling.is_some_and(|pooling| {
                pooling.pooling_mode_cls_token || pooling.pooling_mode.as_deref() == Some("cls")
            }),
            config,
            file,
        })
    }

    pub(super) fn encode(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let sentences = texts
            .iter()
            .map(|text| self.tokens(text))
            .collect::<Result<Vec<_>>>()?;
        let mut tokens = 0;
        let batches = sentences.chunk_by(|sentence, _| {
            tokens += sentence.len();
            let has_room = tokens < BATCH_TOKENS;
            tokens *= usize::from(has_room);
            has_room
        });
        let vectors: Result<Vec<_>> = batches
            .collect::<Vec<_>>()
            .into_par_iter()
            .map(|batch| self.forward(batch))
            .collect();
        Ok(vectors?.concat())
    }

    fn tokens(&self, text: &str) -> Result<Vec<u32>> {
        let mut options = EncodeOptions::default();
        (options.padding, options.truncation) = (Override::Off, Override::Off);
        let encoded = self
            .tokenizer
            .encode(text, &options)
            .wait()
            .map_err(|cause| unusable(cause.to_string()))?;
        let mut tokens: Vec<u32> = encoded.iter().flat_map(|one| one.ids()).copied().collect();
        // The last token closes the sentence, and stays.
        let last = tokens
            .pop()
            .ok_or_else(|| unusable("the tokenizer gives no token"))?;
        tokens.truncate(self.positions.len() / self.config.hidden_size - 1);
        tokens.push(last);
        Ok(tokens)
    }

    fn forward(&self, sentences: &[Vec<u32>]) -> Result<Vec<Vec<f32>>> {
        let Config {
            vocab_size,
            hidden_size: width,
            num_attention_heads: heads,
            ..
        } = self.config;
        let (mut rows, mut positions, mut spans) = (Vec::new(), Vec::new(), Vec::new());
        for sentence in sentences {
            let start = rows.len();
            for &token in sentence {
                rows.extend(self.file.rows(
                    "embeddings.word_embeddings.weight",
                    &[vocab_size, width],
                    token as usize..token as usize + 1,
                )?);
            }
            positions.extend(&self.positions[..rows.len() - start]);
            spans.push(start..rows.len());
        }
        self.norm.add(&mut rows, &positions);
        let mut attended = vec![0.0; rows.len()];
        for layer in &self.layers {
            let projected = layer.project.apply(&rows)?;
            for span in &spans {
                attend(
                    &projected[3 * span.start..3 * span.end],
                    width,
                    heads,
                    &mut attended[span.clone()],
                );
            }
            layer
                .after_attention
                .add(&mut rows, &layer.merge.apply(&attended)?);
            let mut wide = layer.widen.apply(&rows)?;
            Gelu {}.map_mut(&mut wide);
            layer.after_all.add(&mut rows, &layer.narrow.apply(&wide)?);
        }
        let pool = |span: std::ops::Range<usize>| {
            let tokens = rows[span].chunks(width).take(if self.takes_first_token {
                1
            } else {
                MAX_TOKENS
            });
            let mut sum = vec![0.0_f32; width];
            tokens.for_each(|row| {
                sum.iter_mut()
                    .zip(row)
                    .for_each(|(sum, number)| *sum += number)
            });
            let length = sum
                .iter()
                .map(|number| number * number)
                .sum::<f32>()
                .sqrt()
                .max(f32::MIN_POSITIVE);
            sum.into_iter().map(|number| number / length).collect()
        };
        Ok(spans.into_iter().map(pool).collect())
    }
}

impl Layer {
    fn load(file: &Weights, config: &Config, place: usize) -> Result<Self> {
        let (width, wide, name) = (
            config.hidden_size,
            config.intermediate_size,
            |part: &str| format!("encoder.layer.{place}.{part}"),
        );
        Ok(Self {
            project: Linear::load(
                file,
                &["query", "key", "value"].map(|part| name(&format!("attention.self.{part}"))),
                width,
                width,
            )?,
            merge: Linear::load(file, &[name("attention.output.dense")], width, width)?,
            after_attention: LayerNorm::load(
                file,
                &name("attention.output"),
                width,
                config.layer_norm_eps,
            )?,
            widen: Linear::load(file, &[name("intermediate.dense")], width, wide)?,
            narrow: Linear::load(file, &[name("output.dense")], wide, width)?,
            after_all: LayerNorm::load(file, &name("output"), width, config.layer_norm_eps)?,
        })
    }
}
