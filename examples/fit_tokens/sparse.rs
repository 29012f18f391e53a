//! Sparse matrices that multiply a column for each family at once.

use std::collections::BTreeMap;
use std::hash::Hash;

use ctxplan::internals::tokens::table::PerFamily;
use rustc_hash::FxHashMap;

/// A matrix whose columns are named by keys, and numbered as they first appear.
pub(crate) struct Matrix<Key> {
    pub keys: Vec<Key>,
    columns: FxHashMap<Key, u32>,
    rows: Vec<Vec<(u32, f32)>>,
}

impl<Key: Clone + Eq + Hash> Matrix<Key> {
    /// The values of a key that comes twice in a row add up.
    pub(crate) fn new(rows: impl Iterator<Item = impl IntoIterator<Item = (Key, f64)>>) -> Self {
        let mut matrix = Self {
            keys: Vec::new(),
            columns: FxHashMap::default(),
            rows: Vec::new(),
        };
        for row in rows {
            let mut cells = BTreeMap::new();
            for (key, value) in row {
                let column = matrix.columns.entry(key).or_insert_with_key(|key| {
                    matrix.keys.push(key.clone());
                    matrix.keys.len() as u32 - 1
                });
                *cells.entry(*column).or_default() += value as f32;
            }
            matrix.rows.push(cells.into_iter().collect());
        }
        matrix
    }

    pub(crate) fn column(&self, key: &Key) -> Option<usize> {
        self.columns.get(key).map(|&column| column as usize)
    }

    /// The product with a figure for each column: a figure for each row.
    pub(crate) fn times(&self, by_column: &[PerFamily]) -> Vec<PerFamily> {
        let add_cell =
            |sum, &(column, value): &(u32, f32)| add(sum, value.into(), by_column[column as usize]);
        self.rows
            .iter()
            .map(|row| row.iter().fold([0.0; 2], add_cell))
            .collect()
    }

    /// The product of the transpose with a figure for each row: a figure for each column.
    pub(crate) fn transposed_times(&self, by_row: &[PerFamily]) -> Vec<PerFamily> {
        let mut sums = vec![[0.0; 2]; self.keys.len()];
        for (row, &figure) in self.rows.iter().zip(by_row) {
            for &(column, value) in row {
                sums[column as usize] = add(sums[column as usize], value.into(), figure);
            }
        }
        sums
    }
}

/// `sum + factor * figure`.
pub(crate) fn add(sum: PerFamily, factor: f64, figure: PerFamily) -> PerFamily {
    [sum[0] + factor * figure[0], sum[1] + factor * figure[1]]
}
