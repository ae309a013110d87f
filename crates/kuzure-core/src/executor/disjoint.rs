//! A slice that several threads write at scattered places.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ptr::NonNull;

/// A slice whose items threads read and write by index, without locks.
#[derive(Clone, Copy, Debug)]
pub struct DisjointSlice<'a, T> {
    start: NonNull<T>,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: whoever calls `new` promises that no item is written while another thread uses it.
unsafe impl<T: Send + Sync> Sync for DisjointSlice<'_, T> {}
// SAFETY: as for `Sync`.
unsafe impl<T: Send + Sync> Send for DisjointSlice<'_, T> {}

impl<'a, T> DisjointSlice<'a, T> {
    /// Shares a slice.
    ///
    /// # Safety
    /// While an item is within [`DisjointSlice::update`], nothing else may read or update that item.
    pub unsafe fn new(items: &'a mut [T]) -> Self {
        Self { len: items.len(), start: NonNull::from(items).cast(), borrow: PhantomData }
    }

    /// Looks at an item. Panics if there is none at `index`.
    #[inline(always)]
    pub fn read<R>(self, index: usize, look: impl FnOnce(&T) -> R) -> R {
        assert!(index < self.len);
        // SAFETY: the index is in bounds, and by the promise of `new` nothing writes the item now.
        look(unsafe { self.start.add(index).as_ref() })
    }

    /// Changes an item. Panics if there is none at `index`.
    #[inline(always)]
    pub fn update<R>(self, index: usize, change: impl FnOnce(&mut T) -> R) -> R {
        assert!(index < self.len);
        // SAFETY: the index is in bounds, and by the promise of `new` nothing else uses the item.
        change(unsafe { self.start.add(index).as_mut() })
    }
}

impl<T> DisjointSlice<'_, T> {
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

    /// An item. Panics if there is none at `index`.
    #[inline(always)]
    pub fn get(&self, index: usize) -> &T {
        assert!(index < self.len);
        // SAFETY: the index is in bounds, and whoever calls `get_mut` rules out this reference.
        unsafe { self.start.add(index).as_ref() }
    }
}
