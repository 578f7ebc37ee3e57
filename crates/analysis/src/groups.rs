/// Lists of values by a dense key, in two allocations.
pub(crate) struct Groups<T> {
    /// The group of key `k` is `values[ends[k - 1]..ends[k]]`.
    ends: Vec<u32>,
    values: Vec<T>,
}

impl<T: Copy> Groups<T> {
    /// Each group keeps the order of `pairs`.
    pub(crate) fn new(key_count: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut ends = vec![0u32; key_count];
        let Some((_, filler)) = pairs.clone().next() else {
            return Self { ends, values: Vec::new() };
        };
        pairs.clone().for_each(|(key, _)| ends[key] += 1);
        let mut total = 0;
        for cursor in &mut ends {
            total += std::mem::replace(cursor, total);
        }
        let mut values = vec![filler; total as usize];
        for (key, value) in pairs {
            values[ends[key] as usize] = value;
            ends[key] += 1;
        }
        Self { ends, values }
    }

    /// Empty for a key that is newer than the groups.
    #[inline]
    pub(crate) fn get(&self, key: usize) -> &[T] {
        let Some(&end) = self.ends.get(key) else { return &[] };
        let start = key.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.values[start as usize..end as usize]
    }
}
