//! A registry that lasts as long as the process.

use std::{collections::BTreeMap, sync::Arc};

use parking_lot::RwLock;

use super::{Expected, Index, Registration, Registry, ToolRecord};
use crate::{Endpoint, Fingerprint, Result, Tool, ToolKey};

/// A [`Registry`] in memory.
#[derive(Debug, Default)]
pub struct MemoryRegistry(RwLock<State>);

#[derive(Debug, Default)]
struct State {
    version: u64,
    tools: BTreeMap<ToolKey, Entry>,
}

#[derive(Debug)]
struct Entry {
    record: ToolRecord,
    tool: Tool,
    index: Index,
}

impl Registry for MemoryRegistry {
    fn version(&self) -> Result<u64> {
        Ok(self.0.read().version)
    }

    fn records(&self) -> Result<(u64, Vec<ToolRecord>)> {
        let state = self.0.read();
        Ok((
            state.version,
            state
                .tools
                .values()
                .map(|entry| entry.record.clone())
                .collect(),
        ))
    }

    fn tool(&self, record: &ToolRecord) -> Result<Option<Tool>> {
        let state = self.0.read();
        let current = state
            .tools
            .get(&record.key)
            .filter(|entry| entry.record.revision == record.revision);
        Ok(current.map(|entry| entry.tool.clone()))
    }

    fn endpoint(&self, record: &ToolRecord, name: &str) -> Result<Option<Endpoint>> {
        Ok(self
            .tool(record)?
            .and_then(|tool| tool.endpoint(name).cloned()))
    }

    fn put(
        &self,
        tool: &Tool,
        registration: Registration,
        index: &Index,
        expected: Expected,
    ) -> Result<ToolRecord> {
        let mut state = self.0.write();
        expected.check(
            tool.key(),
            state
                .tools
                .get(tool.key())
                .map(|entry| entry.record.revision),
        )?;
        state.version += 1;
        let record = ToolRecord::new(tool, registration, state.version);
        let entry = Entry {
            record: record.clone(),
            tool: tool.clone(),
            index: index.clone(),
        };
        state.tools.insert(tool.key().clone(), entry);
        Ok(record)
    }

    fn remove(&self, key: &ToolKey) -> Result<bool> {
        let mut state = self.0.write();
        let found = state.tools.remove(key).is_some();
        state.version += u64::from(found);
        Ok(found)
    }

    fn index(&self, key: &ToolKey, stamp: Fingerprint) -> Result<Option<Arc<[u8]>>> {
        let state = self.0.read();
        let current = state
            .tools
            .get(key)
            .filter(|entry| entry.index.stamp == stamp);
        Ok(current.map(|entry| entry.index.bytes.clone()))
    }

    fn put_index(&self, key: &ToolKey, index: &Index) -> Result<()> {
        if let Some(entry) = self.0.write().tools.get_mut(key) {
            entry.index = index.clone();
        }
        Ok(())
    }
}
