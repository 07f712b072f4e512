//! Reading a table in blocks that are long enough to be worth summarising.

use super::{Block, Design};
use crate::{error::Result, read::Table};

impl Design {
    /// As [`Design::walk`], but blocks that are short beside the number of features are joined first, since each
    /// summary costs O(p³) to merge.
    pub fn walk_gathered<T: Send>(
        &self,
        table: &Table,
        map: impl Fn(&Block) -> Result<T> + Sync,
        mut consume: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let width = self.basis.width().max(self.noise_basis.as_ref().map_or(0, blr::Basis::width));
        let map_if_long = |block: Block| {
            Ok(if block.rows() >= 4 * width {
                (None, Some(map(&block)?))
            } else {
                (Some(block), None)
            })
        };
        let mut flush = |waiting: Vec<Block>, next: Option<T>| {
            let gathered = Block::joined(waiting).as_ref().map(&map).transpose()?;
            gathered.into_iter().chain(next).try_for_each(&mut consume)
        };
        let (mut waiting, mut rows) = (Vec::new(), 0);
        self.walk(table, map_if_long, |(short, mapped)| {
            rows += short.as_ref().map_or(0, Block::rows);
            waiting.extend(short);
            if mapped.is_none() && rows < self.rows_to_gather() {
                return Ok(());
            }
            rows = 0;
            flush(std::mem::take(&mut waiting), mapped)
        })?;
        flush(waiting, None)
    }
}
