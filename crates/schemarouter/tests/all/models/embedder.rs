//! What a sentence model is asked, and what its failure leaves.

use std::sync::Arc;

use parking_lot::Mutex;
use schemarouter::{
    Error, ErrorCode, FELL_BACK, Home, PlanStatus, Result,
    core::{
        BoxFuture,
        model::{Embedder, ModelInfo},
    },
};

use super::{READ, with_tracker};

/// Counts letters, and remembers what it was asked. It fails once `texts` is none.
struct Letters {
    identity: &'static str,
    texts: Mutex<Option<Vec<String>>>,
}

impl Embedder for Letters {
    fn info(&self) -> ModelInfo {
        ModelInfo::new("letters")
    }

    fn identity(&self) -> &str {
        self.identity
    }

    fn embed<'a>(&'a self, texts: &'a [String]) -> BoxFuture<'a, Result<Vec<Vec<f32>>>> {
        let noted = self
            .texts
            .lock()
            .as_mut()
            .map(|all| all.extend_from_slice(texts));
        let vectors = texts.iter().map(|text| {
            ('a'..='z')
                .map(|letter| text.matches(letter).count() as f32)
                .collect()
        });
        Box::pin(std::future::ready(
            noted
                .map(|()| vectors.collect())
                .ok_or(Error::new(ErrorCode::Model, "down")),
        ))
    }
}

#[tokio::test]
async fn each_sentence_is_embedded_once_for_a_model_and_a_failure_leaves_the_words() {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::new(folder.path());
    let embedded = async |identity| {
        let letters = Arc::new(Letters {
            identity,
            texts: Mutex::new(Some(Vec::new())),
        });
        let router = with_tracker(home.untraced().unwrap().embedder(letters.clone())).await;
        let texts = letters.texts.lock().take().unwrap();
        let plan = router.plan(&READ.into()).await.unwrap();
        assert_eq!(
            (plan.status, plan.warnings),
            (
                PlanStatus::Ready,
                vec![format!("the sentence model failed: down; {FELL_BACK}")]
            )
        );
        texts
    };
    let first = embedded("one").await;
    assert!(first.len() > 30);
    assert!(embedded("one").await.is_empty());
    std::fs::write(
        folder.path().join("config.toml"),
        "[[route]]\nmatch = '*.users/get'\naliases = ['who is that']",
    )
    .unwrap();
    assert_eq!(embedded("one").await, ["who is that"]);
    assert_eq!(embedded("two").await.len(), first.len() + 1);
}
