//! A slice that several threads write, each at indices of its own.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ptr::NonNull;

/// A mutable borrow of a slice that threads can share. Reading is safe; each write must prove that
/// nothing else uses its item.
#[derive(Clone, Copy, Debug)]
pub struct DisjointSlice<'a, T> {
    start: NonNull<T>,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: threads get `&T` from `get`, which needs `T: Sync`, and `&mut T` only from `get_mut`, whose
// caller rules out every other use of that item, and which needs `T: Send`.
unsafe impl<T: Send + Sync> Sync for DisjointSlice<'_, T> {}
// SAFETY: as for `Sync`.
unsafe impl<T: Send + Sync> Send for DisjointSlice<'_, T> {}

impl<'a, T> DisjointSlice<'a, T> {
    /// Shares a slice.
    pub fn new(items: &'a mut [T]) -> Self {
        Self { len: items.len(), start: NonNull::from(items).cast(), borrow: PhantomData }
    }

    /// An item. Panics if there is none at `index`.
    #[inline(always)]
    pub fn get(&self, index: usize) -> &T {
        assert!(index < self.len);
        // SAFETY: the index is in bounds, and whoever calls `get_mut` rules out this reference.
        unsafe { self.start.add(index).as_ref() }
    }

    /// An item, to change. Panics if there is none at `index`.
    ///
    /// # Safety
    /// No other reference to the item may be in use, on any thread, while the result is.
    #[inline(always)]
    #[allow(clippy::mut_from_ref)]
    pub unsafe fn get_mut(&self, index: usize) -> &mut T {
        assert!(index < self.len);
        // SAFETY: the index is in bounds, and the caller promises that the reference is unique.
        unsafe { self.start.add(index).as_mut() }
    }
}
