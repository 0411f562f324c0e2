//! What the console shows. It is a record of its own, so changing it touches no document or history.

use schemarouter_core::Result;
use serde::{Deserialize, Serialize};

use super::{PRESENTATION, Workspace};
use crate::Kind;

/// A built-in arrangement of panels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    /// Meshes, structures and images.
    GeometryStudy,
    /// Text and JSON.
    #[default]
    TextInspection,
    /// Tables and their series.
    TableAnalysis,
}

/// The chosen preset and snapshot.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Presentation {
    /// The preset.
    pub preset: Preset,
    /// The snapshot's id.
    pub resource: Option<String>,
}

impl Preset {
    /// Each preset, its title and the kinds of snapshot that it shows.
    pub const ALL: [(Self, &str, &[Kind]); 3] = [
        (
            Self::GeometryStudy,
            "Geometry study",
            &[Kind::Mesh, Kind::Structure, Kind::Image],
        ),
        (
            Self::TextInspection,
            "Text inspection",
            &[Kind::Text, Kind::Json],
        ),
        (Self::TableAnalysis, "Tables and signals", &[Kind::Table]),
    ];
}

impl Workspace {
    /// The chosen preset, and the chosen snapshot unless that was deleted.
    pub fn presentation(&self) -> Presentation {
        let resource = self.presentation.resource.clone();
        Presentation {
            preset: self.presentation.preset,
            resource: resource.filter(|id| self.resources.contains_key(id)),
        }
    }

    /// Chooses a preset, a snapshot or both.
    pub fn present(
        &mut self,
        preset: Option<Preset>,
        resource: Option<String>,
    ) -> Result<Presentation> {
        resource.as_deref().map(|id| self.current(id)).transpose()?;
        let before = self.presentation();
        let chosen = Presentation {
            preset: preset.unwrap_or(before.preset),
            resource: resource.or_else(|| before.resource.clone()),
        };
        if chosen != before {
            self.save("", PRESENTATION, &chosen)?;
            self.presentation = chosen.clone();
        }
        Ok(chosen)
    }
}
