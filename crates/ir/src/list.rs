use std::marker::PhantomData;
use std::ops::Range;

/// A run of `T`s in the arena of the function or pool that made it.
#[derive(Debug)]
pub struct List<T> {
    start: u32,
    end: u32,
    element: PhantomData<T>,
}

impl<T> List<T> {
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub(crate) fn whole(arena: &[T]) -> Self {
        Self { start: 0, end: arena.len() as u32, element: PhantomData }
    }

    #[inline]
    pub(crate) fn append(arena: &mut Vec<T>, elements: impl IntoIterator<Item = T>) -> Self {
        let start = arena.len() as u32;
        arena.extend(elements);
        Self { start, end: arena.len() as u32, element: PhantomData }
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { start: 0, end: 0, element: PhantomData }
    }
}
