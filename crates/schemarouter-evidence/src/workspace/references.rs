//! Retaining selections, and reading their evidence back.

use schemarouter_core::{
    Fingerprint, Json, Result,
    json::{Observation, Window},
};
use serde::{Deserialize, Serialize};

use super::{Numbered, REFERENCES, Workspace, check_uncited, next_number, unknown};
use crate::{Reference, Selection, Snapshot, Target};

const ENVELOPE_VERSION: &str = "schemaxis.reference/1";
const ID_PREFIX: &str = "ref";

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Retained {
    pub(super) reference: Reference,
    coordinates: Json,
}

/// A reference in a list.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Listed<'a> {
    /// The reference.
    #[serde(flatten)]
    pub reference: &'a Reference,
    /// Whether its snapshot has been replaced.
    pub stale: bool,
}

/// A reference with what it selects.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Citation<'a> {
    /// The reference.
    pub reference: &'a Reference,
    /// Whether its snapshot has been replaced. The evidence is that of the old revision all the same.
    pub stale: bool,
    /// The text, cells, samples, value, colour or element.
    pub evidence: Json,
}

impl Workspace {
    /// Retains a selection of a snapshot's current revision.
    pub fn reference(
        &mut self,
        resource: &str,
        revision: Fingerprint,
        selection: Selection,
    ) -> Result<Reference> {
        self.check_current(resource, revision)?;
        let snapshot = self.snapshot(resource, revision)?;
        let added = snapshot.locate(&selection)?.into_iter();
        let (kind, coordinates) = selection.parts()?;
        let given = coordinates.members().unwrap_or_default().into_iter();
        let number = next_number(&self.references);
        let reference = Reference {
            id: id_of(number),
            version: ENVELOPE_VERSION.to_owned(),
            kind,
            target: Target {
                resource: resource.to_owned(),
                revision,
            },
            payload: Json::object(given.chain(added.map(|(name, value)| (name.to_owned(), value)))),
            provenance: snapshot.descriptor.provenance.clone(),
            replayable: false,
        };
        let retained = Retained {
            reference: reference.clone(),
            coordinates,
        };
        self.put_reference(number, Some(retained))
            .map(|()| reference)
    }

    /// Every reference, oldest first.
    pub fn references(&self) -> impl Iterator<Item = Listed<'_>> {
        self.retained().map(|Retained { reference, .. }| {
            let Target { resource, revision } = &reference.target;
            let stale = self.check_current(resource, *revision).is_err();
            Listed { reference, stale }
        })
    }

    /// A reference with all of its evidence.
    pub fn citation(&self, id: &str) -> Result<Citation<'_>> {
        self.opened(id)?.citation(usize::MAX)
    }

    /// A bounded look at a [`Citation`]. Of a long range, only the rows that it shows are read.
    pub fn observe_citation(&self, id: &str, window: &Window) -> Result<Observation> {
        let opened = self.opened(id)?;
        let Opened {
            snapshot,
            selection,
            ..
        } = &opened;
        // A list that is over the budget is only named, so its first part does as well as the whole.
        let whole = || window.observe(&Json::of(&opened.citation(window.budget)?)?);
        let Some((name, rows)) = selection.list() else {
            return whole();
        };
        let Some(inside) = window.pointer.strip_prefix(&format!("/evidence/{name}")) else {
            return whole();
        };
        let from = |offset: usize, enough| {
            snapshot.listed(
                selection,
                rows.start.saturating_add(offset)..rows.end,
                enough,
            )
        };
        if inside.is_empty() {
            let items = from(window.offset, window.budget)?;
            if items.len() == rows.len() {
                return window.observe_part(Json::array(items));
            }
            let numbered = items.into_iter().enumerate();
            let members = numbered
                .map(|(place, item)| ((window.offset + place).into(), item.kind(), Some(item)));
            return window.members(members, rows.len());
        }
        let step = inside.strip_prefix('/').unwrap_or_default();
        let (index, rest) = step.split_at(step.find('/').unwrap_or(step.len()));
        match index
            .parse()
            .map_or(Ok(Vec::new()), |index| from(index, 0))?
            .first()
        {
            Some(item) => window.observe_part(item.at(rest)?),
            None => whole(),
        }
    }

    /// Deletes a reference that no saved context cites.
    pub fn delete_reference(&mut self, id: &str) -> Result<()> {
        let (number, _) = self.find_reference(id)?;
        let citers = self
            .contexts()
            .filter(|context| context.cited().any(|cited| cited == id));
        check_uncited(id, citers.map(|context| &context.id))?;
        self.put_reference(number, None)
    }

    pub(super) fn retained(&self) -> impl Iterator<Item = &Retained> {
        self.references
            .values()
            .filter_map(|record| record.live.as_ref())
    }

    pub(super) fn find_reference(&self, id: &str) -> Result<(usize, &Retained)> {
        let found = number_of(id)
            .and_then(|number| Some((number, self.references.get(&number)?.live.as_ref()?)));
        found.ok_or_else(|| unknown("reference", id))
    }

    fn opened(&self, id: &str) -> Result<Opened<'_>> {
        let (
            _,
            Retained {
                reference,
                coordinates,
            },
        ) = self.find_reference(id)?;
        Ok(Opened {
            reference,
            snapshot: self.snapshot(&reference.target.resource, reference.target.revision)?,
            selection: Selection::read(reference.kind, coordinates)?,
        })
    }

    fn put_reference(&mut self, number: usize, live: Option<Retained>) -> Result<()> {
        let record = Numbered { number, live };
        self.save(REFERENCES, &id_of(number), &record)?;
        self.references.insert(number, record);
        Ok(())
    }
}

struct Opened<'a> {
    reference: &'a Reference,
    snapshot: Snapshot<'a>,
    selection: Selection,
}

impl<'a> Opened<'a> {
    fn citation(&self, enough: usize) -> Result<Citation<'a>> {
        Ok(Citation {
            reference: self.reference,
            stale: self.snapshot.stale,
            evidence: self.snapshot.evidence(&self.selection, enough)?,
        })
    }
}

/// Letters count as a spreadsheet's columns do: `refZ` is followed by `refAA`.
fn id_of(mut number: usize) -> String {
    let mut id = ID_PREFIX.to_owned();
    while number > 0 {
        id.insert(
            ID_PREFIX.len(),
            char::from(b'A' + ((number - 1) % 26) as u8),
        );
        number = (number - 1) / 26;
    }
    id
}

pub(super) fn number_of(id: &str) -> Option<usize> {
    id.strip_prefix(ID_PREFIX)?
        .bytes()
        .try_fold(0_usize, |number, letter| {
            let digit = letter.is_ascii_uppercase().then(|| letter - b'A' + 1)?;
            number.checked_mul(26)?.checked_add(digit.into())
        })
}
